-- How many unfinished jobs will go on from each step. It starts from those, since dead jobs keep their stops.
-- Every job may have a signal of its own, so one name stands for all that the routes' keys cannot tell apart.
select queue, step, kind, min(name) as name, address, rivals, sum(jobs)::bigint as jobs
from (
  select l.queue, p.step, p.kind, p.name, p.address, p.rivals, count(*) as jobs
  from waybill.live l
  cross join lateral (select step, kind, name, address, rivals from waybill.parked where job = l.seq offset 0) p
  where l.resumes and l.state <> 'running' and l.queue = any (:?queues::text[])
  group by 1, 2, 3, 4, 5, 6
) stops
group by queue, step, kind, address, rivals, name = any (:?keys::text[]),
         (select max(key collate "C") from unnest(:?keys::text[]) as key where starts_with(name, key))
