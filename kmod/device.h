/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A claimed card: /dev/rigN, and all that its owner has made. The owner is an open file, so it
 * lasts until its last descriptor and its last mapping are gone.
 *
 * Locks, outermost first:
 *
 *   the PCI device's   held by the kernel around probe, remove and reset; only ever tried here
 *   rig_dev.lock       one ioctl, open, close or unbind at a time
 *   rig_card.lock      against /proc
 *   the peers' lock    every mapping of one card for another
 *   rig_dev.state_lock bus mastering, which a peer stops without taking rig_dev.lock
 *   rig_dev.map_lock   what a page fault looks at; taken under mmap_lock
 *
 * User memory is copied and pinned with none of them held, and no two cards' rig_dev.lock nest.
 */
#ifndef RIG_DEVICE_H
#define RIG_DEVICE_H

#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>
#include <linux/xarray.h>
#include <uapi/rig.h>

#include "card.h"

#define RIG_HANDLES_MAX	  65536
#define RIG_DMA_BYTES_MAX (64ull * SZ_1G)

/* Offsets for mmap(): a span for each role of BAR, then DMA memory up to what mmap2() reaches. */
#define RIG_BAR_SPAN_SHIFT 40
#define RIG_DMA_PGOFF	   (1ul << (43 - PAGE_SHIFT))
#define RIG_DMA_PGOFFS	   RIG_DMA_PGOFF

/* For a line that the owner can cause at will. */
#define rig_refuse(rdev, err, format, ...)                                        \
	({                                                                        \
		rig_log(notice_ratelimited, (rdev)->pdev, format, ##__VA_ARGS__); \
		(err);                                                            \
	})

struct rig_bar {
	int index;
	phys_addr_t start;
	u64 length; /* 0 if the card has no BAR in this role */
};

struct rig_vector {
	struct eventfd_ctx *eventfd;
	int irq;
};

struct rig_dev {
	struct kref refs; /* the binding's, and the owner's */
	struct pci_dev *pdev;
	struct miscdevice node;
	char name[RIG_NAME_MAX];
	bool translated;    /* by an IOMMU */
	u64 ram_mask;	    /* covers all of RAM, if not */
	u64 found_dma_mask; /* these two go back to the next driver */
	unsigned int found_max_segment;
	u32 msi_vectors, msix_vectors;
	u64 vram_lengths;
	atomic_t owned;
	wait_queue_head_t changed; /* gone, halted, or no longer paused */

	struct mutex lock;
	bool gone; /* unbound: nothing below is left, and the hardware is another's */
	struct rig_card *card;
	struct address_space *mapping; /* the owner's; NULL if there is none */
	struct task_struct *resetter;  /* holds the lock while it has the kernel reset the card */
	bool paused;		       /* by a reset that someone else asked the kernel for */
	bool config_lost;	       /* when the present reset began */
	bool locked;		       /* RIG_IOC_LOCK */
	bool vendor_reset;
	bool resize_unfinished;	       /* the BARs have moved, and are not yet taken again */
	struct pci_saved_state *saved; /* the last good one, with bus mastering off; may be NULL */
	struct xarray regions;	       /* by handle; erased from under map_lock as well */
	unsigned int region_count;

	bool accepts_peers; /* under the peers' lock */

	struct mutex state_lock;
	bool mastering;
	bool dirty;
	bool quiet; /* the owner said so, and has not turned mastering on since */
	bool halted;
	unsigned int vector_count; /* changes under rig_dev.lock as well */
	struct rig_vector vectors[RIG_IRQ_VECTORS_MAX];

	struct mutex map_lock;
	bool bars_blocked;
	struct rig_bar bars[RIG_APERTURE_COUNT]; /* change under rig_dev.lock as well */
};

enum rig_region_kind {
	RIG_REGION_ALLOCATED,
	RIG_REGION_PINNED,
	RIG_REGION_PEER,
};

/* What a handle names: memory that the card can reach. */
struct rig_region {
	enum rig_region_kind kind;
	u32 handle;
	u32 segment_count;
	struct rig_dma_segment *segments;

	/* Host memory. */
	struct mm_struct *mm; /* is charged for it */
	unsigned long page_count;
	unsigned long pages_held;
	struct page **pages;
	struct sg_table table;

	/* A peer's BAR, under the peers' lock. */
	struct list_head peer_link;
	struct rig_dev *importer;
	struct rig_dev *exporter; /* NULL once the mapping has been stopped */
};

/* driver.c */
extern struct pci_driver rig_driver;
void rig_dev_put(struct rig_dev *rdev);

/* chardev.c */
extern const struct file_operations rig_fops;
/* Takes rig_dev.lock while the card is bound and not paused; else -ENODEV or -EINTR. */
int rig_enter(struct rig_dev *rdev);
void rig_leave(struct rig_dev *rdev);
/* Stops the card and takes back all that the owner had. */
void rig_end_ownership(struct rig_dev *rdev);

/* ioctl.c */
long rig_ioctl(struct file *file, unsigned int command, unsigned long address);

/* master.c. Stopping returns false if the card answers and yet will not stop. */
bool rig_stop_dma(struct rig_dev *rdev);
void rig_set_dirty(struct rig_dev *rdev, bool dirty);
/* Stops a card behind its owner's back, makes it dirty and wakes the owner. */
void rig_halt(struct rig_dev *rdev);
/* 0 if the card answers and decodes memory, else -EIO. */
int rig_check_decoding(struct rig_dev *rdev);

/* mmap.c */
int rig_mmap(struct file *file, struct vm_area_struct *vma);
int rig_bars_take(struct rig_dev *rdev);
void rig_bars_give_back(struct rig_dev *rdev);
/* While BARs are blocked, an access through a mapping of one waits. */
void rig_bars_block(struct rig_dev *rdev, bool blocked);
/* Once rig_dev.gone is set: makes every access through a mapping SIGBUS. */
void rig_mappings_revoke(struct rig_dev *rdev);

/* resize.c. If a resize ran out of memory at its end, each later ioctl tries this first. */
int rig_finish_resize(struct rig_dev *rdev);

/* regions.c */
int rig_region_add(struct rig_dev *rdev, struct rig_region *region, struct rig_dma_region *out);
/* NULL unless an allocated region has that page of the file. Needs rig_dev.map_lock. */
struct rig_region *rig_region_at(struct rig_dev *rdev, pgoff_t pgoff);
pgoff_t rig_region_pgoff(const struct rig_region *region);
/* The same in bytes, for an allocated region of @length bytes. */
u64 rig_handle_offset(u32 handle, u64 length);
int rig_region_free(struct rig_dev *rdev, u32 handle);
void rig_regions_free_all(struct rig_dev *rdev, bool dma_stopped);

/* dma.c */
void rig_dma_release(struct rig_dev *rdev, struct rig_region *region);

/* pages.c: each makes a region of host memory, not yet mapped for the card, or an ERR_PTR(). */
struct rig_region *rig_pages_allocate(struct rig_dev *rdev, u64 length, gfp_t zone,
				      bool contiguous);
struct rig_region *rig_pages_pin(struct rig_dev *rdev, unsigned long address, u64 length);
void rig_pages_release(struct rig_region *region);

/* peer.c */
void rig_peer_release(struct rig_region *region);
/* Halts every card that has mapped this one, and refuses new mappings until they are allowed. */
void rig_peers_stop(struct rig_dev *rdev);
void rig_peers_allow(struct rig_dev *rdev);

/* irq.c */
void rig_irqs_disable(struct rig_dev *rdev);
/* Needs rig_dev.state_lock. */
void rig_irqs_signal_all(struct rig_dev *rdev);

/* reset.c */
extern const struct pci_error_handlers rig_error_handlers;
u32 rig_resets(struct pci_dev *pdev);
int rig_save_config(struct rig_dev *rdev);
/* Puts back the configuration of a card that lost it while nobody was looking. */
void rig_recover_config(struct rig_dev *rdev);
void rig_abandon_vendor_reset(struct rig_dev *rdev);
/* Between these, neither /proc, a peer nor the owner's mappings reach the card. */
void rig_isolate(struct rig_dev *rdev);
void rig_rejoin(struct rig_dev *rdev);
void rig_reset_for_unbind(struct rig_dev *rdev);
void rig_wait_for_bus_reset(void);

/* The ioctls. Each is given its struct from uapi/rig.h, with size, flags and padding checked. */
typedef int rig_ioctl_handler(struct rig_dev *rdev, void *args);

/* These run under rig_dev.lock. */
rig_ioctl_handler rig_ioctl_bar_resize, rig_ioctl_dma_free, rig_ioctl_irq_disable;
rig_ioctl_handler rig_ioctl_set_master, rig_ioctl_declare_quiet;
rig_ioctl_handler rig_ioctl_config_read, rig_ioctl_config_write;
rig_ioctl_handler rig_ioctl_reset, rig_ioctl_save_state, rig_ioctl_restore_state;
rig_ioctl_handler rig_ioctl_declare_reset_done, rig_ioctl_dma_map_peer;
/* These touch user memory, or take long, so they take the lock themselves. */
rig_ioctl_handler rig_ioctl_dma_alloc, rig_ioctl_dma_pin, rig_ioctl_dma_segments;
rig_ioctl_handler rig_ioctl_irq_enable;

#endif
