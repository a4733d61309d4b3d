-- A rate limit and a budget end without anyone's writing so.
select g.name, g.model, array_to_string(m.queues, ' ') as queues, g.pause as kind, g.reason,
       g.paused_since as since,
       case when g.pause = 'unset' then null
            when g.path = '' and g.pause not in ('rate limit', 'budget') then g.trial_at
            else g.until end as until
from waybill.target g
join waybill.model m using (name)
where g.pause is not null and (g.pause not in ('rate limit', 'budget') or g.until > now())
order by g.name, g.model
