/* SPDX-License-Identifier: MIT */
/*
 * Offsets in BAR 0, from NVIDIA's src/common/inc/swref/published. Each group names its header,
 * which is ga102's unless another chip is named.
 */
#ifndef RIG_NV_PCI_REGISTERS_H
#define RIG_NV_PCI_REGISTERS_H

#define BIT(n)	 (1u << (n))
#define ALL_ONES 0xffffffffu

/* nv_ref.h */
#define NV_PMC_BOOT_0 0x0

/* tu102/dev_bus.h, gm107/dev_bus.h, ad102/dev_bus_addendum.h and gb100/pri_nv_xal_ep.h */
#define NV_PBUS_SW_GLOBAL_EROT_GRANT 0x1400
#define EROT_VALID		     BIT(3)
#define EROT_REQUEST		     BIT(4)
#define EROT_ALLOW		     BIT(5)
#define NV_PBUS_VBIOS_SCRATCH(i)     (0x1400 + (i) * 4)
#define NV_PBUS_BAR0_WINDOW	     0x1700
#define NV_XAL_EP_BAR0_WINDOW	     0x10fd40
#define WINDOW_SHIFT		     16
#define NV_PRAMIN		     0x700000
#define PRAMIN_BYTES		     0x100000
#define NV_PROM_DATA		     0x300000

/* ga100/dev_fb.h, tu102/dev_fb.h and gb10b/dev_fbhub.h */
#define NV_PFB_NISO_FLUSH_SYSMEM_ADDR		0x100c10
#define NV_PFB_NISO_FLUSH_SYSMEM_ADDR_HI	0x100c40
#define NV_PFB_FBHUB0_PCIE_FLUSH_SYSMEM_ADDR_LO 0x8a1d58
#define NV_PFB_FBHUB0_PCIE_FLUSH_SYSMEM_ADDR_HI 0x8a1d5c
#define NV_PFB_PRI_MMU_WPR2_ADDR_LO		0x1fa824
#define NV_PFB_PRI_MMU_WPR2_ADDR_HI		0x1fa828
#define WPR2_PAGE_SHIFT				4

/* dev_gc6_island.h and its addendum */
#define NV_PGC6_BSI_SECURE_SCRATCH_14			    0x1180f8
#define BOOT_STAGE_3_HANDOFF				    BIT(26)
#define NV_PGC6_AON_SECURE_SCRATCH_GROUP_05_PRIV_LEVEL_MASK 0x118128
#define READ_PROTECTION_LEVEL0				    BIT(0)
#define NV_PGC6_AON_SECURE_SCRATCH_GROUP_05_0_GFW_BOOT	    0x118234
#define GFW_BOOT_COMPLETED				    0xff
#define NV_USABLE_FB_SIZE_IN_MB				    0x1183a4

/* v04_00/dev_disp.h */
#define NV_PDISP_VGA_WORKSPACE_BASE 0x625f04
#define VGA_WORKSPACE_VALID	    BIT(3)

/* ga100/dev_fuse.h. In each of the first two, bit 0 turns the thing off. */
#define NV_FUSE_OPT_SECURE_GSP_DEBUG_DIS    0x82074c
#define NV_FUSE_STATUS_OPT_DISPLAY	    0x820c04
#define NV_FUSE_OPT_FPF_SEC2_UCODE1_VERSION 0x824140
#define NV_FUSE_OPT_FPF_GSP_UCODE1_VERSION  0x8241c0

/* dev_gsp.h and dev_sec_pri.h */
#define NV_PGSP		   0x110000
#define NV_PGSP_QUEUE_HEAD 0x110c00
#define NV_PSEC		   0x840000

/*
 * From NV_PGSP or NV_PSEC: dev_falcon_v4.h (and gh100's), dev_fbif_v4.h, dev_falcon_second_pri.h
 * and dev_riscv_pri.h.
 */
#define FALCON_MAILBOX0		  0x040
#define FALCON_MAILBOX1		  0x044
#define FALCON_OS		  0x080
#define FALCON_RM		  0x084
#define FALCON_HWCFG2		  0x0f4
#define HWCFG2_RISCV		  BIT(10)
#define HWCFG2_MEM_SCRUBBING	  BIT(12)
#define HWCFG2_LOCKDOWN		  BIT(13)
#define HWCFG2_RESET_READY	  BIT(31)
#define FALCON_CPUCTL		  0x100
#define CPUCTL_STARTCPU		  BIT(1)
#define CPUCTL_HALTED		  BIT(4)
#define CPUCTL_ALIAS_EN		  BIT(6)
#define FALCON_BOOTVEC		  0x104
#define FALCON_DMACTL		  0x10c
#define FALCON_DMATRFBASE	  0x110
#define FALCON_DMATRFMOFFS	  0x114
#define FALCON_DMATRFCMD	  0x118
#define DMA_FULL		  BIT(0)
#define DMA_IDLE		  BIT(1)
#define DMA_SECURE		  BIT(2)
#define DMA_IMEM		  BIT(4)
#define DMA_256_BYTES		  (6u << 8)
#define FALCON_DMATRFFBOFFS	  0x11c
#define FALCON_DMATRFBASE1	  0x128
#define FALCON_CPUCTL_ALIAS	  0x130
#define FALCON_ENGINE		  0x3c0
#define ENGINE_RESET		  BIT(0)
#define FBIF_TRANSCFG		  0x600
#define TRANSCFG_MASK		  0x7
#define TRANSCFG_PHYSICAL_SYSMEM  0x5
#define FBIF_CTL		  0x624
#define FBIF_ALLOW_PHYS_NO_CTX	  BIT(7)
#define FALCON_MOD_SEL		  0x1180
#define MOD_SEL_RSA3K		  1
#define FALCON_BROM_CURR_UCODE_ID 0x1198
#define FALCON_BROM_ENGIDMASK	  0x119c
#define FALCON_BROM_PARAADDR	  0x1210
#define RISCV_CPUCTL		  0x1388
#define RISCV_HALTED		  BIT(4)
#define RISCV_ACTIVE		  BIT(7)
#define RISCV_BCR_CTRL		  0x1668
#define BCR_VALID		  BIT(0)
#define BCR_SELECT_RISCV	  BIT(4)
#define BCR_BRFETCH		  BIT(8)

/* gh100/dev_fsp_pri.h, for the first channel; gb202/dev_therm.h and its addendum */
#define NV_PFSP_FALCON_COMMON_SCRATCH_GROUP_2(i) (0x8f0320 + (i) * 4)
#define NV_PFSP_EMEMC				 0x8f2ac0
#define EMEMC_OFFSET				 0xfffc
#define EMEMC_AINCW				 BIT(24)
#define EMEMC_AINCR				 BIT(25)
#define NV_PFSP_EMEMD				 0x8f2ac4
#define NV_PFSP_QUEUE_HEAD			 0x8f2c00
#define NV_PFSP_QUEUE_TAIL			 0x8f2c04
#define NV_PFSP_MSGQ_HEAD			 0x8f2c80
#define NV_PFSP_MSGQ_TAIL			 0x8f2c84
#define NV_THERM_I2CS_SCRATCH			 0xad00bc
#define FSP_BOOT_COMPLETE			 0xff

/* The dev_vm.h of tu102, gh100 and gb202, where each is 0xb80000 less. */
#define NV_VIRTUAL_FUNCTION_PRIV_BAR1_BLOCK		   0xb80f40
#define NV_VIRTUAL_FUNCTION_PRIV_BIND_STATUS		   0xb80f50
#define NV_VIRTUAL_FUNCTION_PRIV_FUNC_BAR1_BLOCK_LOW_ADDR  0xb80f60
#define NV_VIRTUAL_FUNCTION_PRIV_FUNC_BAR1_BLOCK_HIGH_ADDR 0xb80f64
#define BAR1_BIND_BUSY					   (BIT(0) | BIT(1))
#define NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE_PDB	   0xb830a0
#define NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE_UPPER_PDB  0xb830a4
#define NV_VIRTUAL_FUNCTION_PRIV_MMU_INVALIDATE		   0xb830b0
#define INVALIDATE_ALL_VA				   BIT(0)
#define INVALIDATE_TRIGGER				   BIT(31)
#define NV_VIRTUAL_FUNCTION_DOORBELL			   0xbb0090
#define DOORBELL_RUNLIST_SHIFT				   16
#define DOORBELL_RUNLISTS				   128
#define DOORBELL_RUNLIST_ENABLE				   BIT(30)

#endif
