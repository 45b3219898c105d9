# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Debian packages unpacked into the cache. This needs no root, and leaves the machine's packages
# and apt's own lists as they are.

# Prints bookworm or trixie: the release whose programs run on this machine.
debian_release() {
	local libc

	libc=$(getconf GNU_LIBC_VERSION)
	if [ "${libc##*.}" -ge 41 ]; then echo trixie; else echo bookworm; fi
}

# debian_mirror SUITE: the machine's own source for that archive.
debian_mirror() {
	local archive=debian pattern='^(bookworm|trixie|(old)?stable)' found

	[[ $1 != *-security ]] || archive+=-security pattern+=-security
	# shellcheck disable=SC2016 # apt expands these
	found=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
		awk -v suite="$pattern\$" -v uri="/$archive/$" '$2 ~ suite && $1 ~ uri { print $1 }')
	[ -n "$found" ] || die "this machine's apt sources have no $archive archive; add one, then retry"
	echo "${found%%$'\n'*}"
}

# private_apt STATE TOOL ARGUMENT...
private_apt() {
	local state=$1 tool=$2
	shift 2

	"$tool" -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null \
		-o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" \
		-o Acquire::Languages=none -o Acquire::Retries=3 -o Debug::NoLocking=1 \
		-o APT::Architecture="${APT_ARCH:-amd64}" -o APT::Sandbox::User="$(id -un)" "$@"
}

# open_private_apt STATE SUITE...: fetches the suites' package lists into the new folder STATE.
# APT_COMPONENT names another component than main. APT_ARCH, for all of these, is not amd64.
open_private_apt() {
	local state=$1 keyring=/usr/share/keyrings/debian-archive-keyring.gpg suite mirror
	shift

	command -v apt-get >/dev/null || die "fetching Debian's packages needs apt-get"
	mkdir -p "$state"/{lists,cache/archives}/partial || return
	for suite; do
		mirror=$(debian_mirror "$suite") || return
		echo "deb [arch=${APT_ARCH:-amd64} signed-by=$keyring] $mirror $suite ${APT_COMPONENT:-main}"
	done >"$state/sources.list"
	private_apt "$state" apt-get -qq --error-on=any update || die "cannot list Debian's $*"
}

# dependencies_of STATE PACKAGE: its direct dependencies, one a line.
dependencies_of() {
	private_apt "$1" apt-cache depends --important "$2" | awk '$1 == "Depends:" { print $2 }'
}

# unpack_packages STATE DIR PACKAGE...
unpack_packages() {
	local state=$1 dir=$2 deb
	shift 2

	say "downloading $*"
	(cd "$state" && private_apt "$state" apt-get -qq download "$@") || die "cannot download $*"
	for deb in "$state"/*.deb; do
		dpkg-deb -x "$deb" "$dir" && rm "$deb" || return
	done
}
