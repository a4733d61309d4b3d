-- What users read and call.

-- Under a publication, PostgreSQL refuses to update or delete rows that it cannot identify.
alter table waybill.receipt replica identity full;
alter table waybill.event replica identity full;

create function waybill.refuse_write() returns trigger
language plpgsql as $$
begin
  raise feature_not_supported using message = format(
    'waybill.%s is read-only; use waybill.submit, or the commands cancel, replay and prune',
    tg_table_name);
end $$;

-- The statement's trigger refuses even a write of no rows, but fires only if there is one for rows.
create trigger read_only_rows instead of insert or update or delete on waybill.jobs
  for each row execute function waybill.refuse_write();
create trigger read_only before insert or update or delete on waybill.jobs
  for each statement execute function waybill.refuse_write();
create trigger read_only_rows instead of insert or update or delete on waybill.calls
  for each row execute function waybill.refuse_write();
create trigger read_only before insert or update or delete on waybill.calls
  for each statement execute function waybill.refuse_write();

-- Text as Java holds and sorts it. PostgreSQL has no conversion to UTF-16.
create function waybill.utf16(source text) returns bytea
language sql immutable strict
return (
  select coalesce(string_agg(
           case when code < 65536 then substr(int4send(code), 3)
                else int4send(x'd800dc00'::integer | ((code - 65536) >> 10 << 16) | (code & 1023)) end,
           ''::bytea order by n), ''::bytea)
  from (select ascii(c) as code, n
        from string_to_table(source, null) with ordinality as s (c, n)) codes);

create function waybill.digest_token(kind text, source text) returns bytea
language plpgsql immutable strict as $$
declare
  chars bytea := waybill.utf16(source);
begin
  return int2send(ascii(kind)::smallint) || int4send(length(chars) / 2) || chars;
end $$;

-- The bytes whose SHA-256 is Content.valueDigest, which is all that a pruned job keeps of its value.
create function waybill.digest_input(value jsonb) returns bytea
language plpgsql immutable strict as $$
declare
  digits text;
begin
  case jsonb_typeof(value)
  when 'object' then
    return (
      select waybill.digest_token('{', count(*)::text) || coalesce(string_agg(
        waybill.digest_token(':', f.key) || waybill.digest_input(f.value),
        '' order by waybill.utf16(f.key)), '')
      from jsonb_each(digest_input.value) f);
  when 'array' then
    return (
      select waybill.digest_token('[', count(*)::text)
        || coalesce(string_agg(waybill.digest_input(element), '' order by n), '')
      from jsonb_array_elements(value) with ordinality as e (element, n));
  when 'number' then
    digits := ltrim(translate(value::text, '-.', ''), '0');
    return waybill.digest_token('#', case when digits = '' then '0' else
      case when value::numeric < 0 then '-' else '' end || rtrim(digits, '0') || 'e'
        || length(digits) - length(rtrim(digits, '0')) - scale(value::numeric) end);
  when 'string' then
    return waybill.digest_token('"', value #>> '{}');
  else
    return waybill.digest_token('!', value::text);
  end case;
end $$;

-- Up to this job, waybill.submit stored JSON text whatever the queue's format.
do $$
begin
  execute format(
    'create function waybill.last_seq_stored_as_json() returns bigint language sql immutable return %s',
    (select last_value - (not is_called)::integer from waybill.job_seq));
end $$;

-- Whether a job has these bytes or this JSON value, which is null if they are not JSON.
create function waybill.has_content(job_seq bigint, digest bytea, value_digest bytea,
                                    bytes bytea, value jsonb) returns boolean
language plpgsql stable as $$
begin
  if digest = sha256(bytes) then
    return true;
  elsif value_digest is not null then
    return (value_digest = sha256(waybill.digest_input(value))) is true;
  end if;
  return (value = (select waybill.as_jsonb(p.body) from waybill.payload p where p.job = job_seq))
    is true;
end $$;

-- Enqueues inside the caller's transaction. True if the job is new, false if it was already known.
create or replace function waybill.submit(queue text, id text, payload jsonb) returns boolean
language plpgsql security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off
as $$
#variable_conflict use_column
declare
  queue_format text := (select q.format from waybill.queue q where q.name = submit.queue);
  is_plain_text boolean := queue_format <> 'json' and jsonb_typeof(submit.payload) = 'string';
  bytes bytea := convert_to(
    case when is_plain_text then submit.payload #>> '{}'
         -- The route sees this very text, so it is compact, as from a job file.
         when queue_format <> 'json'
           then regexp_replace(submit.payload::text, '("(?:[^"\\]|\\.)*")| ', '\1', 'g')
         else submit.payload::text end, 'UTF8');
  stored bigint;
  known record;
begin
  if submit.queue is null or submit.id is null or bytes is null then
    raise null_value_not_allowed using message = 'waybill.submit needs a queue, an id and a payload';
  elsif octet_length(convert_to(submit.id, 'UTF8')) not between 1 and 255 then
    raise invalid_parameter_value using message = 'a job id must be 1 to 255 bytes long';
  elsif length(bytes) > 16 * 1024 * 1024 then
    raise invalid_parameter_value using message = 'the payload is larger than the limit of 16 MiB';
  elsif submit.payload @? 'strict $.**{200} ? (@.type() == "object" || @.type() == "array")' then
    raise invalid_parameter_value using message = 'the payload is nested deeper than the limit of 200';
  elsif queue_format is null then
    raise invalid_parameter_value using
      message = format('unknown queue %L; known queues: %s', submit.queue,
        coalesce((select string_agg(q.name, ', ' order by q.name) from waybill.queue q), 'none')),
      hint = 'A queue becomes known when a worker first runs a route for it.';
  end if;

  insert into waybill.job (queue, id, state, dispatch_at, digest, size, submitted_by)
  values (submit.queue, submit.id, 'pending', now(), sha256(bytes), length(bytes),
          'sql:' || session_user)
  on conflict (queue, id) do nothing
  returning seq into stored;

  if stored is not null then
    insert into waybill.payload (job, body) values (stored, bytes);
    perform pg_notify('waybill', 'due');
    return true;
  end if;

  select j.seq, j.digest, j.value_digest into known
  from waybill.job j
  where j.queue = submit.queue and j.id = submit.id;
  if waybill.has_content(known.seq, known.digest, known.value_digest, bytes,
       case when is_plain_text then waybill.as_jsonb(bytes) else submit.payload end)
     or is_plain_text and known.seq <= waybill.last_seq_stored_as_json()
       and waybill.has_content(known.seq, known.digest, known.value_digest,
             convert_to(submit.payload::text, 'UTF8'), submit.payload) then
    return false;
  end if;
  raise unique_violation using message =
    format('job %L in queue %L already exists with other content', submit.id, submit.queue);
end $$;
