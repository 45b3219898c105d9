# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Builds the debug kernel. scripts/lib/kernel.sh includes this file and caches the result.

DEBUG_KERNEL_CONFIG=$ROOT/scripts/guest/debug.config

# Changes whenever an option does.
debug_kernel_key() {
	grep -E '^(# )?CONFIG_' "$DEBUG_KERNEL_CONFIG" | LC_ALL=C sort | sha256sum | cut -c-8
}

# The caller's make flags and compiler flags are for rig, and do not reach the kernel's build.
kernel_make() {
	env -i PATH="$PATH" make -s -j"$(nproc)" "$@"
}

# configure_debug_kernel TREE
configure_debug_kernel() {
	local dropped

	kernel_make -C "$1" tinyconfig >/dev/null || return
	(cd "$1" && scripts/kconfig/merge_config.sh -m .config "$DEBUG_KERNEL_CONFIG") >/dev/null &&
		kernel_make -C "$1" olddefconfig >/dev/null || return
	dropped=$(grep ^CONFIG_ "$DEBUG_KERNEL_CONFIG" | grep -Fxvf "$1/.config")
	[ -z "$dropped" ] || die "the kernel's configuration refused: ${dropped//$'\n'/ }"
}

# install_debug_kernel TREE DIR
install_debug_kernel() {
	local release

	release=$(<"$1/include/config/kernel.release")
	kernel_make -C "$1" INSTALL_MOD_PATH="$2" modules_install &&
		kernel_make -C "$1" run-command \
			KBUILD_RUN_COMMAND="scripts/package/install-extmod-build '$2/build'" &&
		cp "$1/.config" "$2/build" && cp "$1/arch/x86/boot/bzImage" "$2/image" &&
		ln -sfn ../../../build "$2/lib/modules/$release/build" && echo "$release" >"$2/release"
}

# build_debug_kernel DIR
build_debug_kernel() {
	local tree=$1/$KERNEL_SOURCE

	need_packages "$KERNEL_SOURCE" xz-utils gcc make bc bison flex libelf-dev libssl-dev openssl kmod
	say "building the debug kernel, once; it takes about 10 minutes of one core"
	tar -xf "/usr/src/$KERNEL_SOURCE.tar.xz" -C "$1" --exclude '*/amd/include/asic_reg' &&
		configure_debug_kernel "$tree" && kernel_make -C "$tree" bzImage modules &&
		install_debug_kernel "$tree" "$1" && rm -rf "$tree"
}
