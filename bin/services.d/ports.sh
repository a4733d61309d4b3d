# shellcheck shell=bash
# A set's ports. Each is marked by a file, $data/port-NUMBER, so that no other set takes it before its
# server has started, or while that is stopped. Other programs know nothing of the marks.

# reserve_port SETTING: gives up the port that the setting had.
reserve_port() {
  local port used
  used=$(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null || netstat -an 2>/dev/null || true)
  while :; do
    # Below the range of outgoing connections, so that none takes the port while its server is killed.
    port=$((20000 + RANDOM % 12000))
    [[ $used != *$port* && $used != *:$(printf %04X $port)* && ! -e $data/port-$port ]] || continue
    # Marked before the look, so that of two sets that want it at once, at least one sees the other.
    touch "$data/port-$port"
    marked_by_another_set "$port" || break
    rm "$data/port-$port"
  done
  rm -f "$data/port-${!1:-none}"
  remember "$1" "$port"
}

marked_by_another_set() {
  local mark
  for mark in {/var/tmp,/var/lib,"$under"}/waybill-services-*/"port-$1"; do
    [[ ! -e $mark || $mark == "$data/port-$1" ]] || return 0
  done
  return 1
}

# reserve_ports SERVER
reserve_ports() {
  case $1 in
    rabbit*)
      reserve_port "$1_amqp_port"
      reserve_port "$1_dist_port"
      [[ $tls == no ]] || reserve_port "$1_amqps_port"
      rabbitmq_conf "$1" >"$data/$1/rabbitmq.conf"
      ;;
    *) reserve_port "$1_port" ;;
  esac
}

found_its_port_taken() {
  grep -Eqs 'Address already in use|eaddrinuse|dist_port_already_used|there is already a epmd' "$data/$1.log"
}

# Whether nobody counts on the server's ports. After `up` a client asks for the URLs; after `start` it
# keeps those that it has.
may_move() {
  local file
  case $1 in
    standby) ;;
    epmd) for file in "$data"/rabbit*.pid; do ! running "$(basename "$file" .pid)" || return 1; done ;;
    *) [[ $command == up ]] ;;
  esac
}
