/* SPDX-License-Identifier: MIT */
/* A small client of KFD that makes valid requests, for tests to spoil. It aborts on surprises. */
#ifndef SIM_KFD_CLIENT_H
#define SIM_KFD_CLIENT_H

#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

#define NODES	   "/sys/class/kfd/kfd/topology/nodes"
#define PAGE	   4096
#define FLAG(name) KFD_IOC_ALLOC_MEM_FLAGS_##name
/* The header shifts an int into its sign for this one. */
#define WRITABLE    (1u << 31)
#define USABLE	    (WRITABLE | FLAG(EXECUTABLE))
#define HOST	    (FLAG(GTT) | FLAG(COHERENT) | FLAG(UNCACHED) | USABLE)
#define VRAM	    (FLAG(VRAM) | FLAG(PUBLIC) | USABLE)
#define LOW(value)  ((uint32_t)(uintptr_t)(value))
#define HIGH(value) ((uint32_t)((uintptr_t)(value) >> 32))
#define BOTH(value) LOW(value), HIGH(value)

struct gpu {
	int kfd, render;
	unsigned int node;
	uint32_t id, target;
};

struct buffer {
	uint64_t handle;
	uint32_t *words; /* at the GPU's address */
};

struct queue {
	struct kfd_ioctl_create_queue_args args;
	struct buffer ring, pointers;
	volatile uint64_t *doorbell;
	uint64_t words; /* written so far */
};

/* 0 or an errno. */
int call(int descriptor, unsigned long request, void *args);
#define KFD(gpu, name, args) call((gpu)->kfd, AMDKFD_IOC_##name, args)

/* UINT64_MAX if the file has no such line. */
uint64_t property(const char *file, unsigned int node, const char *name);
struct gpu open_gpu(unsigned int node);
/* It reserves the address. */
struct kfd_ioctl_alloc_memory_of_gpu_args valid_allocation(const struct gpu *gpu, uint64_t bytes,
							   uint32_t flags);
int map_to(const struct gpu *gpu, uint64_t handle, bool map);
/* Allocated, and mapped for the GPU and the host. */
struct buffer allocate(const struct gpu *gpu, uint64_t bytes, uint32_t flags);
/* The first sets the event page, which is *@slots unless that is NULL. */
uint32_t create_event(const struct gpu *gpu, uint32_t type, uint32_t **slots);
/* Whether it happened in time. */
bool await_event(const struct gpu *gpu, struct kfd_event_data *event, uint32_t milliseconds);

/* With its buffers, but not yet created. The read pointer is that of an amd_queue_t. */
struct queue valid_queue(const struct gpu *gpu, uint32_t type);
struct queue create_queue(const struct gpu *gpu, uint32_t type);
void put_words(struct queue *queue, const uint32_t *words, size_t count);
#define PUT(queue, ...) \
	put_words(queue, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / 4)
/* Stores the write pointer, and rings. */
void submit(struct queue *queue);
bool await_word(const volatile uint32_t *word, uint32_t value);

/* Waits for a complaint that has @text in it, and then takes all of them off the record. */
bool await_complaint(const char *text);

#endif
