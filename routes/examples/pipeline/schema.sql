-- Your own table, in the same database as the ledger.
create table document_digest (name text primary key, summary text not null, embedding jsonb not null);
