# shellcheck shell=bash
# A streaming standby of the private PostgreSQL, and the failover to it.

postgres_sql() { (exec_client psql --no-psqlrc --quiet --tuples-only --no-align "$@" "$(postgres_url)"); }

standby_create() {
  [[ $1 == sync || $1 == async ]] || die 'a standby is sync or async' 2
  [[ ! -d $data/postgres/standby ]] || die 'there is a standby already' 2
  standby_mode=$1
  # The slot keeps the log that is written between the copy's end and the standby's start.
  (exec_client pg_basebackup --dbname "$(postgres_url)" --pgdata "$data/postgres/standby" \
    --write-recovery-conf --create-slot --slot standby --checkpoint fast --no-sync --no-manifest)
  reserve_ports standby
  launch standby
  [[ $1 == async ]] ||
    postgres_sql -c "ALTER SYSTEM SET synchronous_standby_names = '*'" -c 'SELECT pg_reload_conf()' >/dev/null
  await standby standby_ready
}

standby_start() {
  spawn standby exec_as_postgres "$postgres_bin/postgres" -D "$data/postgres/standby" -p "$standby_port"
}

standby_ready() {
  [[ $(postgres_sql -c "SELECT sync_state FROM pg_stat_replication WHERE state = 'streaming'") == "$standby_mode" ]]
}

standby_stop() {
  running standby || return 0
  kill -QUIT "$(pid_of standby)"
  await_exit "$(pid_of standby)"
}

# A server takes another port only as it starts, and has by then nothing but what it had received.
fail_over() {
  [[ -d $data/postgres/standby ]] || die 'there is no standby; run: bin/services standby sync' 2
  crash postgres
  standby_stop
  rm -rf "$data/postgres/data"
  mv "$data/postgres/standby" "$data/postgres/data"
  # Its primary's address is about to be its own.
  sed -i.old '/^primary_/d' "$data/postgres/data/postgresql.auto.conf"
  start postgres
}

promote() { as_postgres "$postgres_bin/pg_ctl" promote --silent --timeout 240 --pgdata "$data/postgres/data"; }
