-- running -> pending, or dead at the fourth interruption in a row, for claims that no heartbeat names.
-- Only a worker that has itself reached the database for a whole lapse may judge the others.
with lapsed as (
  select j.queue, j.id, j.earlier
  from waybill.queue q
  cross join lateral (
    select queue, id, interruptions - excused as earlier from waybill.job j
    where j.queue = q.name and j.state = 'running'
      and j.started_at < now() - :?lapse * interval '1 millisecond'
      and (j.worker, j.claim) not in
        (select w.id, unnest(w.claims) from waybill.worker w where w.alive_until > now())
    limit 1000
    for update skip locked
  ) j
  where exists (
    select from waybill.worker
    where id = :?worker
      and steady_since <= now() - :?lapse * interval '1 millisecond'
      and seen_at >= now() - :?lapse / 2 * interval '1 millisecond')
), ended as (
  update waybill.job j
  set interruptions = j.interruptions + 1, worker = null, claim = null,
      state = case when l.earlier >= 3 then 'dead' else 'pending' end,
      finished_at = case when l.earlier >= 3 then now() end,
      -- From its second interruption a job is a suspect, and waits for its turn.
      due_at = case when l.earlier in (1, 2) then 'infinity' else now() end,
      dispatch_at = case when l.earlier < 1 then now()
                         when l.earlier < 3 then 'infinity' end,
      error = case when l.earlier >= 3
                   then 'interrupted 4 times: its worker died or froze during each attempt'
                   else j.error end
  from lapsed l
  where j.queue = any (array[l.queue]) and j.id = any (array[l.id])
  returning j.queue, j.seq, j.attempts, j.started_at, j.channel, j.tag
), recorded as (
  insert into waybill.event (job, kind, attempt, started_at, channel, tag, detail)
  select seq, 'interrupted', attempts, started_at, channel, tag, 'the claim lapsed' from ended
)
select queue, count(*) as jobs from ended group by queue
