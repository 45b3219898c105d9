// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What all ioctls share, and those that only report or lock. */
#include <linux/fs.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "device.h"

static_assert(RIG_BAR_REGISTERS == RIG_APERTURE_REGISTERS);
static_assert(RIG_BAR_VRAM == RIG_APERTURE_VRAM);
static_assert(RIG_BAR_INSTANCE == RIG_APERTURE_INSTANCE);
static_assert(RIG_BAR_DOORBELLS == RIG_APERTURE_DOORBELLS);

static u32 status_of(struct rig_dev *rdev)
{
	u32 status = (rdev->translated ? RIG_STATUS_IOMMU : 0) |
		     (rdev->locked ? RIG_STATUS_LOCKED : 0) |
		     (rdev->vendor_reset ? RIG_STATUS_VENDOR_RESET : 0);

	mutex_lock(&rdev->state_lock);
	status |= (rdev->dirty ? RIG_STATUS_DIRTY : 0) | (rdev->mastering ? RIG_STATUS_MASTER : 0) |
		  (rdev->halted ? RIG_STATUS_HALTED : 0);
	mutex_unlock(&rdev->state_lock);
	return status;
}

static int rig_ioctl_info(struct rig_dev *rdev, void *args)
{
	struct pci_dev *pdev = rdev->pdev;
	struct rig_ioc_info *info = args;

	*info = (struct rig_ioc_info){
		.size = info->size,
		.abi_version = RIG_ABI_VERSION,
		.status = status_of(rdev),
		.vendor_id = pdev->vendor,
		.device_id = pdev->device,
		.subsystem_vendor_id = pdev->subsystem_vendor,
		.subsystem_device_id = pdev->subsystem_device,
		.class_code = pdev->class,
		.domain = pci_domain_nr(pdev->bus),
		.bus = pdev->bus->number,
		.device = PCI_SLOT(pdev->devfn),
		.function = PCI_FUNC(pdev->devfn),
		.revision = pdev->revision,
		.numa_node = dev_to_node(&pdev->dev),
		.resets = rig_resets(pdev),
		.dma_address_bits = READ_ONCE(rdev->card->dma_bits),
		.msi_vectors = rdev->msi_vectors,
		.msix_vectors = rdev->msix_vectors,
		.config_bytes = pdev->cfg_size,
		.max_handles = RIG_HANDLES_MAX,
		.max_dma_bytes = RIG_DMA_BYTES_MAX,
	};
	return 0;
}

static int rig_ioctl_bar_info(struct rig_dev *rdev, void *args)
{
	struct rig_ioc_bar_info *info = args;
	bool vram = info->role == RIG_BAR_VRAM;
	const struct rig_bar *bar;

	if (info->role >= RIG_APERTURE_COUNT)
		return -EINVAL;
	bar = &rdev->bars[array_index_nospec(info->role, RIG_APERTURE_COUNT)];
	if (!bar->length)
		return -ENOENT;
	info->index = bar->index;
	info->length = bar->length;
	info->bus_address = pci_bus_address(rdev->pdev, bar->index);
	info->mmap_offset = (u64)info->role << RIG_BAR_SPAN_SHIFT;
	info->lengths = bar->length | (vram ? rdev->vram_lengths : 0);
	info->caching = vram ? RIG_CACHING_WRITE_COMBINED : RIG_CACHING_UNCACHED;
	return 0;
}

static int rig_ioctl_lock(struct rig_dev *rdev, void *args)
{
	if (rdev->locked)
		return -EDEADLK;
	rig_card_hold(rdev->card, RIG_HOLD_LOCK);
	rdev->locked = true;
	return 0;
}

static int rig_ioctl_unlock(struct rig_dev *rdev, void *args)
{
	if (!rdev->locked)
		return -EINVAL;
	rig_card_lift(rdev->card, RIG_HOLD_LOCK);
	rdev->locked = false;
	return 0;
}

union rig_ioc_any {
	struct rig_ioc_plain plain;
	struct rig_ioc_info info;
	struct rig_ioc_bar_info bar_info;
	struct rig_ioc_bar_resize bar_resize;
	struct rig_ioc_dma_alloc dma_alloc;
	struct rig_ioc_dma_pin dma_pin;
	struct rig_ioc_dma_map_peer dma_map_peer;
	struct rig_ioc_dma_segments dma_segments;
	struct rig_ioc_dma_free dma_free;
	struct rig_ioc_irq_enable irq_enable;
	struct rig_ioc_set_master set_master;
	struct rig_ioc_config config;
	struct rig_ioc_reset reset;
};

struct ioctl {
	rig_ioctl_handler *handler;
	u32 flags; /* those it knows */
	u16 size;
	u16 first_size;	 /* when the struct was first released */
	u16 reserved_at; /* the offset of a __u32 that must be zero, or 0 */
	u16 region_at;	 /* the offset of the region that it makes, or 0 */
	bool replies;
	bool unlocked;
};

#define TAKES(member, first_last_field)                  \
	.size = sizeof_field(union rig_ioc_any, member), \
	.first_size = offsetofend(union rig_ioc_any, member.first_last_field)
#define RESERVED(member) .reserved_at = offsetof(union rig_ioc_any, member.reserved)
#define MAKES_REGION(member) \
	.region_at = offsetof(union rig_ioc_any, member.region), .replies = true

static const struct ioctl ioctls[] = {
	[_IOC_NR(RIG_IOC_INFO)] = { rig_ioctl_info, TAKES(info, max_dma_bytes), .replies = true },
	[_IOC_NR(RIG_IOC_BAR_INFO)] = { rig_ioctl_bar_info, TAKES(bar_info, reserved),
					RESERVED(bar_info), .replies = true },
	[_IOC_NR(RIG_IOC_BAR_RESIZE)] = { rig_ioctl_bar_resize, TAKES(bar_resize, length),
					  RESERVED(bar_resize) },
	[_IOC_NR(RIG_IOC_DMA_ALLOC)] = { rig_ioctl_dma_alloc, TAKES(dma_alloc, mmap_offset),
					 RESERVED(dma_alloc), MAKES_REGION(dma_alloc),
					 .flags = RIG_DMA_CONTIGUOUS, .unlocked = true },
	[_IOC_NR(RIG_IOC_DMA_PIN)] = { rig_ioctl_dma_pin, TAKES(dma_pin, region),
				       MAKES_REGION(dma_pin), .unlocked = true },
	[_IOC_NR(RIG_IOC_DMA_MAP_PEER)] = { rig_ioctl_dma_map_peer, TAKES(dma_map_peer, region),
					    MAKES_REGION(dma_map_peer) },
	[_IOC_NR(RIG_IOC_DMA_SEGMENTS)] = { rig_ioctl_dma_segments, TAKES(dma_segments, segments),
					    RESERVED(dma_segments), .unlocked = true },
	[_IOC_NR(RIG_IOC_DMA_FREE)] = { rig_ioctl_dma_free, TAKES(dma_free, reserved),
					RESERVED(dma_free) },
	[_IOC_NR(RIG_IOC_IRQ_ENABLE)] = { rig_ioctl_irq_enable, TAKES(irq_enable, eventfds),
					  .unlocked = true },
	[_IOC_NR(RIG_IOC_IRQ_DISABLE)] = { rig_ioctl_irq_disable, TAKES(plain, flags) },
	[_IOC_NR(RIG_IOC_SET_MASTER)] = { rig_ioctl_set_master, TAKES(set_master, reserved),
					  RESERVED(set_master) },
	[_IOC_NR(RIG_IOC_CONFIG_READ)] = { rig_ioctl_config_read, TAKES(config, reserved),
					   RESERVED(config), .replies = true },
	[_IOC_NR(RIG_IOC_CONFIG_WRITE)] = { rig_ioctl_config_write, TAKES(config, reserved),
					    RESERVED(config) },
	[_IOC_NR(RIG_IOC_RESET)] = { rig_ioctl_reset, TAKES(reset, reserved), RESERVED(reset) },
	[_IOC_NR(RIG_IOC_SAVE_STATE)] = { rig_ioctl_save_state, TAKES(plain, flags) },
	[_IOC_NR(RIG_IOC_RESTORE_STATE)] = { rig_ioctl_restore_state, TAKES(plain, flags) },
	[_IOC_NR(RIG_IOC_DECLARE_RESET_DONE)] = { rig_ioctl_declare_reset_done,
						  TAKES(plain, flags) },
	[_IOC_NR(RIG_IOC_DECLARE_QUIET)] = { rig_ioctl_declare_quiet, TAKES(plain, flags) },
	[_IOC_NR(RIG_IOC_LOCK)] = { rig_ioctl_lock, TAKES(plain, flags) },
	[_IOC_NR(RIG_IOC_UNLOCK)] = { rig_ioctl_unlock, TAKES(plain, flags) },
};

static int copy_args(const struct ioctl *ioctl, union rig_ioc_any *args, const void __user *user)
{
	u32 size;
	int err;

	if (get_user(size, (const u32 __user *)user))
		return -EFAULT;
	if (size < ioctl->first_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	err = copy_struct_from_user(args, ioctl->size, user, size);
	if (err)
		return err;
	/* Another thread may have changed it between the two reads. */
	args->plain.size = size;
	if (args->plain.flags & ~ioctl->flags ||
	    (ioctl->reserved_at && *(u32 *)((void *)args + ioctl->reserved_at)))
		return -EINVAL;
	return 0;
}

static int run(struct rig_dev *rdev, const struct ioctl *ioctl, union rig_ioc_any *args)
{
	int err;

	if (ioctl->unlocked)
		return ioctl->handler(rdev, args);
	err = rig_enter(rdev);
	if (err)
		return err;
	err = rig_finish_resize(rdev);
	/* A card that stopped answering meanwhile must still be open to a reset. */
	if (!err || err == -EIO)
		err = ioctl->handler(rdev, args);
	rig_leave(rdev);
	return err;
}

/* A caller that cannot be told of its new region must not be left with one. */
static int reply(struct rig_dev *rdev, const struct ioctl *ioctl, union rig_ioc_any *args,
		 void __user *user)
{
	const struct rig_dma_region *region = (void *)args + ioctl->region_at;

	if (!copy_to_user(user, args, min_t(u32, args->plain.size, ioctl->size)))
		return 0;
	if (ioctl->region_at && !rig_enter(rdev)) {
		rig_region_free(rdev, region->handle);
		rig_leave(rdev);
	}
	return -EFAULT;
}

long rig_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	struct rig_dev *rdev = file->private_data;
	void __user *user = (void __user *)address;
	unsigned int number = _IOC_NR(command);
	union rig_ioc_any args;
	const struct ioctl *ioctl;
	int err;

	if (command != _IO(RIG_IOC_TYPE, number) || number >= ARRAY_SIZE(ioctls))
		return -ENOTTY;
	if (READ_ONCE(rdev->gone))
		return -ENODEV;
	ioctl = &ioctls[array_index_nospec(number, ARRAY_SIZE(ioctls))];
	err = copy_args(ioctl, &args, user) ?: run(rdev, ioctl, &args);
	return err || !ioctl->replies ? err : reply(rdev, ioctl, &args, user);
}
