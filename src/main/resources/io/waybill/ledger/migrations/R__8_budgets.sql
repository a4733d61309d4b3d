create or replace function waybill.within_budget(queue_name text, seqs bigint[]) returns bigint[]
language sql return seqs;
