-- Your own tables, in the same database as the ledger.
create table sale (at timestamptz not null, amount numeric not null);

create table daily_total (day date primary key, amount numeric not null);
