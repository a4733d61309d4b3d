# shellcheck shell=bash
# Each server's folder, which with --tmpfs is a small file system that can be filled.

make_disk() {
  mkdir "$data/$1"
  [[ $tmpfs == yes ]] || return 0
  touch "$data/$1.mounted"
  mount -t tmpfs -o size=512m,mode=700 tmpfs "$data/$1" || die '--tmpfs needs Linux and the right to mount'
}

unmount_disks() {
  local mark
  for mark in "$data"/*.mounted; do
    if [[ -e $mark ]] && mountpoint -q "${mark%.mounted}"; then umount --lazy "${mark%.mounted}"; fi
  done
}

fill_disk() {
  # Anywhere else this would fill the machine's own disk.
  mountpoint -q "$data/$1" || die "$1 has no disk of its own; see up --tmpfs" 2
  cat /dev/zero >>"$data/$1/filler" 2>/dev/null || true
}

free_disk() { rm -f "$data/$1/filler"; }
