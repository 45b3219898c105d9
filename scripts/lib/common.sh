# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What every script shares: where things are, how to speak, and how to install what is missing.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Downloads and slow builds, which outlive `make clean` and serve every checkout.
export RIG_CACHE=${RIG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rig}
export RIG_TEST_DATA=${RIG_TEST_DATA:-$ROOT/../shared/data}
PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	else
		command -v sudo >/dev/null || die "'$*' needs root, and sudo is not installed"
		sudo "$@"
	fi
}

is_installed() {
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# need_packages PACKAGE...: installs the Debian packages that are missing.
need_packages() {
	local package missing=()

	if ! command -v dpkg-query >/dev/null; then
		say "not a Debian system, so assuming that its equivalents of these are installed: $*"
		return
	fi
	for package; do
		is_installed "$package" || missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	say "installing ${missing[*]}"
	as_root flock /var/lib/apt apt-get -qq update >&2 || say "some package lists could not be updated"
	as_root flock /var/lib/apt env DEBIAN_FRONTEND=noninteractive apt-get -qq \
		-o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 install --no-install-recommends \
		"${missing[@]}" </dev/null >&2 ||
		die "cannot install ${missing[*]}"
}

need_library_packages() {
	need_packages gcc libc6-dev make pkgconf libpci-dev libelf-dev libmsgpack-dev libzstd-dev \
		liblzma-dev liblz4-dev zlib1g-dev libjansson-dev libdrm-dev
}

# with_progress DIR COMMAND...: while COMMAND runs, says now and then how far DIR has grown.
with_progress() {
	local dir=$1 waiter=$BASHPID start=$SECONDS reporter status=0
	shift

	while sleep "${RIG_PROGRESS_SECONDS:-15}" >/dev/null 2>&1 && kill -0 "$waiter" 2>/dev/null; do
		say "${dir##*/}: $(du -sh "$dir" 2>/dev/null | cut -f1) after $((SECONDS - start)) s"
	done &
	reporter=$!
	"$@" || status=$?
	kill "$reporter"
	return "$status"
}

# cached NAME COMMAND...: prints the cache's folder NAME. The first time, COMMAND fills the
# folder that it is given as its last argument; a failure leaves nothing in the cache.
cached() {
	local dir=$RIG_CACHE/$1
	shift

	if [ ! -e "$dir/.complete" ]; then
		mkdir -p "${dir%/*}"
		(
			flock 9
			[ ! -e "$dir/.complete" ] || exit 0
			rm -rf "$dir" && mkdir "$dir" || exit
			with_progress "$dir" "$@" "$dir" >&2 9>&- && touch "$dir/.complete" && exit 0
			rm -rf "$dir"
			exit 1
		) 9>"$dir.lock" || return
	fi
	echo "$dir"
}

KERNEL_SOURCE=linux-source-6.12

unpack_kernel_tools() {
	need_packages "$KERNEL_SOURCE" xz-utils
	say "unpacking the kselftest harness and checkpatch from $KERNEL_SOURCE"
	tar -xf "/usr/src/$KERNEL_SOURCE.tar.xz" -C "$1" --transform 's,.*/,,' \
		"$KERNEL_SOURCE"/tools/testing/selftests/kselftest{,_harness}.h \
		"$KERNEL_SOURCE"/scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch}
}

# Prints the folder that holds the kselftest harness and checkpatch.
kernel_tools() {
	cached kernel-tools unpack_kernel_tools
}

# build TARGET...: runs make quietly on every core, with its messages on stderr. Suites run side
# by side, so builds take turns.
build() {
	flock -o "$ROOT/Makefile" make -s -C "$ROOT" -j"$(nproc)" "$@" >&2
}
