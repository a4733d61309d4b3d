-- A job's content as JSON, and its digest.

-- JSON text as jsonb. What jsonb cannot hold must not fail a whole query: an escaped NUL or
-- surrogate becomes U+FFFD, and anything else that it refuses gives null.
create or replace function waybill.as_jsonb(source text) returns jsonb
language plpgsql immutable strict as $$
begin
  return source::jsonb;
exception when data_exception or program_limit_exceeded then
  begin
    source := replace(source, '\\', '\u005c');
    source := regexp_replace(source,
      '\\u0000|\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..', '\\ufffd', 'gi');
    return source::jsonb;
  exception when data_exception or program_limit_exceeded then
    return null;
  end;
end $$;

create or replace function waybill.as_jsonb(source bytea) returns jsonb
language plpgsql immutable strict as $$
begin
  return waybill.as_jsonb(convert_from(source, 'UTF8'));
exception when data_exception then
  return null;
end $$;

-- Text as Java holds and sorts it. PostgreSQL has no conversion to UTF-16.
create or replace function waybill.utf16(source text) returns bytea
language sql immutable strict
return (
  select coalesce(string_agg(
           case when code < 65536 then substr(int4send(code), 3)
                else int4send(x'd800dc00'::integer | ((code - 65536) >> 10 << 16) | (code & 1023)) end,
           ''::bytea order by n), ''::bytea)
  from (select ascii(c) as code, n
        from string_to_table(source, null) with ordinality as s (c, n)) codes);

create or replace function waybill.digest_token(kind text, source text) returns bytea
language plpgsql immutable strict as $$
declare
  chars bytea := waybill.utf16(source);
begin
  return int2send(ascii(kind)::smallint) || int4send(length(chars) / 2) || chars;
end $$;

-- The bytes whose SHA-256 is Content.valueDigest, which is all that a pruned job keeps of its value.
create or replace function waybill.digest_input(value jsonb) returns bytea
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

-- Whether the job has these bytes or this JSON value, which is null if they are not JSON.
create or replace function waybill.has_content(job waybill.job, bytes bytea, value jsonb)
returns boolean
language plpgsql stable as $$
begin
  if job.digest = sha256(bytes) then
    return true;
  elsif job.value_digest is not null then
    return (job.value_digest = sha256(waybill.digest_input(value))) is true;
  end if;
  return (value = waybill.as_jsonb(job.payload)) is true;
end $$;
