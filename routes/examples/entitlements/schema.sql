-- Your own tables, in the same database as the ledger.
create table document_right (
  account     text not null,
  document    text not null,
  valid_until timestamptz not null default 'infinity',
  primary key (account, document)
);

create table document_summary (
  job      text primary key,
  account  text not null,
  document text not null,
  summary  text not null
);
