# shellcheck shell=bash
# The private RabbitMQ: nodes rabbit1...rabbitN, with a port mapper and a cookie of their own.

port_of() { local name=$1_$2_port; echo "${!name}"; }

rabbitmq_create() {
  remember rabbitmq_bin "$rabbitmq_bin"
  remember rabbitmq_prefix "$rabbitmq_prefix"
  remember rabbitmq_version "$(rabbitmq_version_in "$rabbitmq_bin")"
  remember rabbitmq_password "$(secret)"
  reserve_ports epmd

  mkdir "$data/erlang"
  secret >"$data/erlang/.erlang.cookie"
  local n plugins=
  [[ $tls == no ]] || plugins=rabbitmq_auth_mechanism_ssl
  for ((n = 1; n <= nodes; n++)); do
    make_disk "rabbit$n"
    echo "[$plugins]." >"$data/rabbit$n/enabled_plugins"
    : >"$data/rabbit$n/rabbitmq-env.conf"
    reserve_ports "rabbit$n"
  done
}

rabbitmq_conf() {
  cat <<CONF
listeners.tcp.1 = 127.0.0.1:$(port_of "$1" amqp)
distribution.listener.interface = 127.0.0.1
default_user = waybill
default_pass = $rabbitmq_password
CONF
  [[ $tls == no ]] || cat <<CONF
listeners.ssl.1 = 127.0.0.1:$(port_of "$1" amqps)
ssl_options.cacertfile = $data/tls/ca.pem
ssl_options.certfile = $data/tls/server.pem
ssl_options.keyfile = $data/tls/server.key
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = false
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = EXTERNAL
ssl_cert_login_from = common_name
CONF
  if ((nodes > 1)); then
    echo 'cluster_formation.peer_discovery_backend = classic_config'
    seq 1 "$nodes" | sed 's/.*/cluster_formation.classic_config.nodes.& = rabbit&@localhost/'
  fi
}

rabbitmq_environment() {
  local home=$data/$1
  use_prefix "$rabbitmq_prefix"
  export HOME=$data/erlang ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT=$epmd_port
  export ERL_CRASH_DUMP_SECONDS=0 ELIXIR_ERL_OPTIONS=+fnu
  # For every Erlang VM, rabbitmqctl's too: listen on loopback only, and do not spin while idle.
  export ERL_FLAGS='-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none'
  export RABBITMQ_NODENAME=$1@localhost RABBITMQ_LOGS=- RABBITMQ_LOG_BASE=$home/log
  export RABBITMQ_CONF_ENV_FILE=$home/rabbitmq-env.conf RABBITMQ_CONFIG_FILE=$home/rabbitmq.conf
  export RABBITMQ_CONFIG_FILES=$home/conf.d RABBITMQ_ADVANCED_CONFIG_FILE=$home/advanced.config
  export RABBITMQ_ENABLED_PLUGINS_FILE=$home/enabled_plugins RABBITMQ_MNESIA_BASE=$home/data
  RABBITMQ_DIST_PORT=$(port_of "$1" dist)
  export RABBITMQ_DIST_PORT
}

# Started here, because the one that Erlang starts by itself detaches and would outlive `down`.
exec_epmd() {
  rabbitmq_environment rabbit1
  local epmd
  epmd=$(erl -noshell -eval 'io:put_chars(os:getenv("BINDIR")), halt().')/epmd
  exec -a "$data/epmd" "$epmd" -d -d -address 127.0.0.1 -port "$epmd_port"
}

# It says that it is running before it has its port.
epmd_ready() { grep -qs 'entering the main' "$data/epmd.log"; }

exec_rabbitmq() {
  rabbitmq_environment "$1"
  # With input "allowed" the script execs the VM instead of forking it, so the pid is the broker's.
  RABBITMQ_ALLOW_INPUT=1 exec "$rabbitmq_bin/rabbitmq-server" -noinput -start_epmd false
}

rabbitmq_start() {
  if ! running epmd; then
    launch epmd
    await epmd epmd_ready
  fi
  spawn "$1" exec_rabbitmq "$1"
}

rabbitmq_ready() { grep -qs 'Server startup complete' "$data/$1.log"; }

rabbitmq_wipe() {
  [[ $1 == rabbit* ]] || die 'only a RabbitMQ node can be wiped' 2
  crash "$1"
  rm -rf "${data:?}/$1/data"
}

rabbitmq_ctl() {
  running epmd || die 'RabbitMQ is not running; run: bin/services up'
  rabbitmq_environment rabbit1
  exec "$rabbitmq_bin/rabbitmqctl" "$@"
}

# with_peers NODE EXPRESSION: runs Erlang on the node for each other node, which it calls Peer.
with_peers() {
  [[ $1 == rabbit* && $nodes -gt 1 ]] || die 'name a node of a cluster; see up --nodes' 2
  local peers
  peers=$(seq -s, -f 'rabbit%g@localhost' 1 "$nodes")
  rabbitmq_ctl -n "$1@localhost" eval "[begin $2 end || Peer <- [$peers], Peer =/= node()]." >/dev/null
}

# With another cookie for its peers, every new link fails its handshake, whichever side opens it.
rabbitmq_isolate() { with_peers "$1" 'erlang:set_cookie(Peer, isolated), erlang:disconnect_node(Peer)'; }

rabbitmq_rejoin() { with_peers "$1" 'erlang:set_cookie(Peer, erlang:get_cookie()), net_adm:ping(Peer)'; }

# rabbitmq_url SCHEME HOST
rabbitmq_url() {
  local n hosts=
  for ((n = 1; n <= nodes; n++)); do hosts+=${hosts:+,}$2:$(port_of "rabbit$n" "$1"); done
  echo "$1://waybill:$rabbitmq_password@$hosts/%2F"
}
