-- The children that a job waits for. Within one stage, each child has the next place, whichever map made it. So a
-- map's children are a range of places, and a higher place has a higher seq.

create or replace function waybill.child_at(job_seq bigint, its_place integer) returns bigint
language sql stable
return (select seq from waybill.job
        where parent = job_seq and parent_stage = (select stage from waybill.live where seq = job_seq)
          and place = its_place);

-- From the end, because the index still lists the children that finished first.
-- Those that a replay has yet to reach count as unfinished.
create or replace function waybill.has_unfinished_child(job_seq bigint, places int4range) returns boolean
language sql stable
return ((select seq from waybill.live
         where parent = job_seq and (parent, seq) <= (job_seq, (select waybill.child_at(job_seq, upper(places) - 1)))
         order by seq desc limit 1) >= waybill.child_at(job_seq, lower(places))
        or exists (select from waybill.cascade_parent p
                   where p.job = job_seq and p.stage = (select stage from waybill.live where seq = job_seq)
                     and (select kind from waybill.cascade where id = p.cascade) = 'replay')) is true;

-- The maps that a function has begun and not got past. The failure is the one on its record, if there is any.
create or replace function waybill.open_maps(job_seq bigint) returns table (places int4range, failure text)
language sql stable as $$
  select int4range((terms ->> 'first')::int, (terms ->> 'first')::int + (terms ->> 'children')::int),
         (select convert_from(value, 'UTF8') from waybill.checkpoint
          where job = job_seq and kind = 'map' and step = begun.step and part = 'failure')
  from waybill.open_entries(job_seq) e,
       lateral (select step, convert_from(value, 'UTF8')::jsonb as terms from waybill.checkpoint
                where job = job_seq and call_id = e.call_id offset 0) begun
  where e.kind = 'map' and e.part = 'begun'
$$;

-- The places of the children whose ends the job has yet to get past, at a waiting step or in a function.
create or replace function waybill.awaited_places(job_seq bigint) returns int4multirange
language sql stable
return (select coalesce(range_agg(places), '{}') from (
          select int4range(0, children) from waybill.parked where job = job_seq and not passed
          union all
          select places from waybill.open_maps(job_seq)) as lists (places));
