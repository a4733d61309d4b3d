# shellcheck shell=bash
# The private PostgreSQL.

# PostgreSQL refuses to run as root.
postgres_account() { if id postgres >/dev/null 2>&1; then echo postgres; else echo nobody; fi; }

exec_as_postgres() {
  use_prefix "${postgres_prefix:-}"
  export LC_ALL=C
  cd /
  ((EUID == 0)) || exec "$@"
  exec setpriv --reuid "$(postgres_account)" --regid "$(id -g "$(postgres_account)")" --clear-groups "$@"
}

as_postgres() { (exec_as_postgres "$@"); }

give_to_postgres() { ((EUID != 0)) || chown -R "$(postgres_account)" "$@"; }

# The role is not called waybill, or the schema of that name would lead its search_path.
postgres_create() {
  local home=$data/postgres
  remember postgres_bin "$postgres_bin"
  remember postgres_prefix "$postgres_prefix"
  remember postgres_version "$(postgres_version_in "$postgres_bin")"
  remember postgres_password "$(secret)"
  reserve_ports postgres

  make_disk postgres
  echo "$postgres_password" >"$home/password"
  [[ $tls == no ]] || cp "$data/tls/server.pem" "$data/tls/server.key" "$home"
  give_to_postgres "$home"
  {
    as_postgres "$postgres_bin/initdb" --pgdata "$home/data" --username jobs --pwfile "$home/password" \
      --auth scram-sha-256 --encoding UTF8 --locale C &&
      as_postgres "$postgres_bin/postgres" --single -D "$home/data" postgres <<<'CREATE DATABASE waybill'
  } >"$data/initdb.log" 2>&1 || { cat "$data/initdb.log" >&2; die 'initdb failed; its output is above'; }
  rm "$home/password"

  cat >>"$home/data/postgresql.conf" <<CONF
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
max_connections = 400
logging_collector = off
CONF
  [[ $tls == no ]] || cat >>"$home/data/postgresql.conf" <<CONF
ssl = on
ssl_cert_file = '$home/server.pem'
ssl_key_file = '$home/server.key'
CONF
}

postgres_start() {
  # A killed server leaves this file, and its "ready" would pass for the new server's.
  rm -f "$data/postgres/data/postmaster.pid"
  spawn postgres exec_as_postgres "$postgres_bin/postgres" -D "$data/postgres/data" -p "$postgres_port"
}

postgres_ready() { grep -Eqs '^(ready|standby)' "$data/postgres/data/postmaster.pid"; }

# postgres_stop SIGNAL: INT is a clean shutdown, and QUIT an immediate one. Unlike kill -9, both give
# the shared memory back.
postgres_stop() {
  running postgres || return 0
  kill "-$1" "$(pid_of postgres)"
  await_exit "$(pid_of postgres)"
}

postgres_url() { echo "postgresql://jobs:$postgres_password@127.0.0.1:$postgres_port/waybill"; }

# exec_client PROGRAM ARG...: one of the server's version, since an older pg_dump refuses the server.
# Debian has them in the client's package, which may be installed already.
exec_client() {
  local program=$1 folder
  shift
  for folder in "$postgres_bin" "/usr/lib/postgresql/${postgres_version%%.*}/bin"; do
    [[ ! -x $folder/$program ]] || exec_as_postgres "$folder/$program" "$@"
  done
  die "$postgres_bin holds no $program; install PostgreSQL's client"
}

# The distribution's: Debian 12 has one that knows nothing of prepared statements.
exec_pgbouncer() {
  local program
  postgres_prefix=$(fetch pgbouncer apt apt)
  for program in "$postgres_prefix"/{bin,usr/sbin}/pgbouncer; do
    [[ ! -x $program ]] || exec_as_postgres "$program" "$@"
  done
  die "$postgres_prefix holds no pgbouncer; delete it and run this again"
}
