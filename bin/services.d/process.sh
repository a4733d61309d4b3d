# shellcheck shell=bash
# Starts, finds and ends the processes of one set. NAME.pid and NAME.log lie in $data.

# Waits for its turn, and holds it until the script ends. Systems without flock go unguarded.
lock() {
  exec 9>"$1"
  if command -v flock >/dev/null; then flock 9; fi
}

# spawn NAME COMMAND...: the command must exec the server, with $data in its arguments.
spawn() {
  local name=$1
  shift
  [[ ! -f $data/$name.log ]] || cat "$data/$name.log" >>"$data/$name.earlier.log"
  : >"$data/$name.log"
  # Its own process group keeps the terminal's Ctrl-C and hang-up away from it.
  set -m
  (trap '' HUP; cd "$data"; "$@") </dev/null >>"$data/$name.log" 2>&1 9>&- &
  echo $! >"$data/$name.pid"
  disown
  set +m
}

pid_of() { cat "$data/$1.pid"; }

# After a reboot the number may be another program's, so it must also name $data or be our child.
running() {
  [[ -f $data/$1.pid ]] || return 1
  local parent arguments
  read -r parent arguments <<<"$(ps -ww -o ppid= -o args= -p "$(pid_of "$1")")"
  [[ $arguments == *"$data"* || $parent == "$$" ]]
}

alive() { [[ $(ps -o stat= -p "$1") == *[RSDTIU]* ]]; }

await_exit() {
  local pid
  for pid; do
    while alive "$pid"; do sleep 0.05; done
  done
}

# await NAME TEST
await() {
  local deadline=$((SECONDS + 240))
  until "$2" "$1"; do
    ((SECONDS <= deadline)) || did_not_start "$1"
    if ! alive "$(pid_of "$1")"; then
      found_its_port_taken "$1" || did_not_start "$1"
      may_move "$1" || die "another program has taken a port of $1; end it, or get new ports with: bin/services up"
      say "another program has taken a port of $1, which moves to a new one"
      reserve_ports "$1"
      launch "$1"
    fi
    sleep 0.2
  done
}

did_not_start() {
  tail -n 30 "$data/$1.log" >&2
  die "$1 did not start; the end of its log is above"
}

crash() {
  running "$1" || return 0
  local pid family
  pid=$(pid_of "$1")
  # Frozen first, so that it forks nothing between the listing and the kill.
  kill -STOP "$pid"
  family="$pid $(pgrep -P "$pid" || true)"
  # shellcheck disable=SC2086
  { kill -KILL $family 2>/dev/null || true; await_exit $family; }
  rm -f "$data/$1.pid"
}
