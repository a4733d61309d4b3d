# shellcheck shell=bash
# Finds each server's programs: installed ones, else conda-forge's, else the distribution's.
# Nothing is installed outside the cache folder, so no system service is ever started.

cache_folder() {
  local folder=${XDG_CACHE_HOME:-${HOME:-}/.cache}/waybill
  # The postgres user cannot enter root's home, and Erlang cannot run from a path with a space.
  ((EUID != 0)) || folder=/var/cache/waybill
  [[ $folder != *[[:space:]]* ]] || folder=/var/tmp/waybill-cache-$EUID
  folder=${WAYBILL_SERVICES_CACHE:-$folder}
  (umask 022; mkdir -p "$folder") && [[ -O $folder ]] ||
    die "cannot use $folder; set WAYBILL_SERVICES_CACHE to a folder of your own"
  canonical "$folder"
}

# matches FOUND WANTED
matches() { [[ -z $2 || $1. == "$2".* ]]; }

from_conda() {
  local package=$1 version=$2 prefix=$3
  command -v micromamba >/dev/null && [[ $version != apt ]] || return 1
  say "installing $package ($version) from conda-forge into $prefix"
  [[ $version == newest ]] || package+="=$version"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
}

apt_candidate() { LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]*:\)\{0,1\}\([0-9][0-9.]*\).*/\2/p'; }

# Unpacks the package, and what it needs that is not installed. This takes no privileges.
from_apt() {
  local package=$1 version=$2 prefix=$3 found missing deb
  command -v apt-get >/dev/null || return 1
  if [[ -z $(apt_candidate "$package") ]] && ((EUID == 0)); then
    say 'updating the package lists'
    apt-get -qq update >&2 || return 1
  fi
  found=$(apt_candidate "$package")
  [[ -n $found ]] && { [[ $version == apt ]] || matches "$found" "$version"; } || return 1
  # "postgresql" only points to the numbered package.
  [[ $package != postgresql ]] || package=postgresql-${found%%.*}
  say "unpacking $package ($found) from apt into $prefix"
  missing=$(apt-get --simulate --no-install-recommends install "$package" | awk '$1 == "Inst" { print $2 }')
  mkdir -p "$prefix/debs"
  # shellcheck disable=SC2086
  (cd "$prefix/debs" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package" $missing >&2) || return 1
  for deb in "$prefix"/debs/*.deb; do dpkg-deb --extract "$deb" "$prefix" || return 1; done
  rm -r "$prefix/debs"
  # Debian's launcher has its installed place written in.
  [[ ! -f $prefix/usr/lib/erlang/bin/erl ]] ||
    sed -i 's|ROOTDIR=/usr/lib/erlang|ROOTDIR=$ERL_ROOTDIR|' "$prefix/usr/lib/erlang/bin/erl"
}

# fetch PACKAGE WANTED DEFAULT prints the folder that holds it.
fetch() (
  local package=$1 version=${2:-$3} prefix
  prefix=$(cache_folder)/$package-${2:-default} || exit
  umask 022
  lock "$prefix.lock"
  if [[ ! -f $prefix/.complete ]]; then
    { rm -rf "$prefix"; from_conda "$package" "$version" "$prefix"; } ||
      { rm -rf "$prefix"; from_apt "$package" "${2:-apt}" "$prefix"; } ||
      die "found no $package${2:+ $2}. Install micromamba and run this again, or install the server:
  sudo apt-get update && sudo apt-get install $package    (Debian, Ubuntu)
  sudo dnf install ${package%-server}-server    (Fedora)
  brew install ${package%-server}    (macOS)"
    touch "$prefix/.complete"
  fi
  echo "$prefix"
)

folder_on_path() {
  local program
  program=$(command -v "$1") && dirname "$(readlink -f "$program")"
}

rabbitmq_version_in() {
  local plugin
  for plugin in "$(dirname "$(readlink -f "$1/rabbitmq-server")")"/../plugins/rabbit_common-*; do
    [[ -e $plugin ]] || plugin=-unknown
    plugin=${plugin##*-}
  done
  echo "${plugin%.ez}"
}

# Sets rabbitmq_bin, and rabbitmq_prefix unless the server is an installed one.
find_rabbitmq() {
  rabbitmq_prefix=
  # The rabbitmq-server on a Linux package's PATH is a wrapper that switches to the system's account.
  for rabbitmq_bin in /usr/lib/rabbitmq/bin "$(folder_on_path rabbitmq-server)"; do
    if [[ -x $rabbitmq_bin/rabbitmq-server ]] && matches "$(rabbitmq_version_in "$rabbitmq_bin")" "$1"; then return; fi
  done
  rabbitmq_prefix=$(fetch rabbitmq-server "$1" 4.2)
  for rabbitmq_bin in "$rabbitmq_prefix"/lib/rabbitmq/sbin "$rabbitmq_prefix"/usr/lib/rabbitmq/lib/*/sbin; do
    if [[ -x $rabbitmq_bin/rabbitmq-server ]]; then return; fi
  done
  die "$rabbitmq_prefix holds no rabbitmq-server; delete it and run this again"
}

postgres_version_in() { (use_prefix "$postgres_prefix"; "$1/postgres" --version | awk '{ print $3 }'); }

# Sets postgres_bin, and postgres_prefix unless the server is an installed one.
find_postgres() {
  postgres_prefix=
  for postgres_bin in "$(folder_on_path postgres)" /usr/lib/postgresql/*/bin /usr/pgsql-*/bin; do
    if [[ -x $postgres_bin/initdb ]] && as_postgres test -x "$postgres_bin/initdb" &&
      matches "$(postgres_version_in "$postgres_bin")" "$1"; then return; fi
  done
  postgres_prefix=$(fetch postgresql "$1" newest)
  for postgres_bin in "$postgres_prefix"/bin "$postgres_prefix"/usr/lib/postgresql/*/bin; do
    if [[ -x $postgres_bin/initdb ]]; then return; fi
  done
  die "$postgres_prefix holds no postgres; delete it and run this again"
}

# Lets programs in a cached folder find their companions and libraries.
use_prefix() {
  [[ -n $1 ]] || return 0
  export PATH=$1/bin:$PATH
  if [[ -d $1/usr/lib ]]; then export LD_LIBRARY_PATH=$1/usr/lib/$(uname -m)-linux-gnu; fi
  if [[ -d $1/usr/lib/erlang ]]; then export ERL_ROOTDIR=$1/usr/lib/erlang PATH=$1/usr/lib/erlang/bin:$PATH; fi
}
