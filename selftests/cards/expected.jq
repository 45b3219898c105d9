# SPDX-License-Identifier: MIT
# Given a listing, and a machine's expected.json as $machine, prints what differs between them.
def differ($what; $wanted; $got):
	if $wanted == $got then empty else "\($what): \($got | tojson), not \($wanted | tojson)" end;

$machine[0] as $machine | (.cards | map({ (.bus): . }) | add) as $at
| [$machine | .pci, .pci_sysfs, .kfd, .nvidia_proc | select(.) | .gpus // [] | .[].bus] as $buses
| differ("cards"; $buses | unique; [.cards[].bus]),
	($machine.pci.gpus[]? | . as $gpu | $at[.bus]
		| differ("ids"; $gpu | [.vendor, .device, .revision, .class, .subsystem, .driver];
			[.vendor_id, .device_id, .revision, .class,
				"\(.subsystem_vendor_id):\(.subsystem_device_id)", .driver])),
	($machine.kfd.gpus[]? | . as $gpu | $at[.bus] | [.gpus[] | select(.path == "AMD")] as $nodes
		| differ("ids"; $gpu | [.vendor, .device, .gfx]; [.vendor_id, .device_id, .architecture]),
		differ("nodes"; [$gpu.nodes[] | [.compute_units, .vram_bytes]];
			[$nodes[] | [.compute_units, .memory_bytes]]),
		differ("ordinals";
			[$gpu.nodes[].node as $node | [$machine.kfd.gpus[].nodes[].node | select(. < $node)] | length];
			[$nodes[].ordinal])),
	($machine.nvidia_proc.gpus[]? | . as $gpu | $at[.bus]
		| differ("identity"; [$gpu.model, $gpu.uuid, "nvidia"]; [.name, .uuid, .driver])),
	($machine.nvidia_proc.version as $version | select($version)
		| (.cards[] | differ("version"; $version; .driver_version)),
		(select(.cards == []) | differ("the release is named"; true;
			.paths[] | select(.kind == "NV") | .error | contains($version))))
