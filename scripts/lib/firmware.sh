# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The vendors' firmware, as Debian ships it, unpacked into the cache. Source common.sh first.

# shellcheck source=scripts/lib/apt.sh
. "$ROOT/scripts/lib/apt.sh"

# The oldest suite that has GSP release 570.144 and the files of gfx950.
FIRMWARE_SUITE=trixie-backports

fetch_firmware() {
	APT_COMPONENT=non-free-firmware open_private_apt "$1/apt" "$FIRMWARE_SUITE" &&
		unpack_packages "$1/apt" "$1" firmware-amd-graphics firmware-nvidia-graphics &&
		rm -rf "$1/apt"
}

# Prints the folder that holds amdgpu/ and nvidia/. Fails if the packages cannot be had.
firmware_dir() {
	local dir

	dir=$(cached firmware fetch_firmware) && echo "$dir/usr/lib/firmware"
}

# The same, but it fetches nothing: without the cached folder, it prints the system's.
firmware_dir_at_hand() {
	if [ -e "$RIG_CACHE/firmware/.complete" ]; then firmware_dir; else echo /lib/firmware; fi
}
