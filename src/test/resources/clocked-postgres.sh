#!/usr/bin/env bash
# Usage: clocked-postgres.sh SERVICES FOLDER PORT
# Runs a PostgreSQL of the same build as that of SERVICES until standard input ends, and then deletes FOLDER.
# Its clock is the real one plus the seconds in FOLDER/offset. FOLDER/password has the password of the role jobs.
# shellcheck disable=SC1091,SC2154
set -euo pipefail
home=$2
trap 'rm -rf "$home"' EXIT
source "$1/data/settings"
source bin/services.d/install.sh
source bin/services.d/postgres.sh

library=/usr/lib/$(uname -m)-linux-gnu/faketime/libfaketime.so.1
[[ -f $library ]] || { echo "$library is missing; install the package libfaketime" >&2; exit 1; }

give_to_postgres "$home"
as_postgres "$postgres_bin/initdb" --pgdata "$home/data" --username jobs --pwfile "$home/password" \
  --auth scram-sha-256 --encoding UTF8 --locale C --no-sync

# Autovacuum's locks and statistics would come at another step in each run.
exec_as_postgres env LD_PRELOAD="$library" FAKETIME_TIMESTAMP_FILE="$home/offset" FAKETIME_NO_CACHE=1 \
  FAKETIME_DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1 \
  "$postgres_bin/postgres" -D "$home/data" -p "$3" -c listen_addresses=127.0.0.1 -c unix_socket_directories= \
  -c timezone=Pacific/Kiritimati -c fsync=off -c autovacuum=off &
server=$!
cat >/dev/null
kill -INT "$server"
wait "$server"
