-- Reads no table: before the first migration, a missing one would halt the worker.
select 1
