// SPDX-License-Identifier: MIT
/* The driver's nodes, and how a call travels through them. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/log.h"
#include "nv/ioctl/driver.h"

#define RETRIES_MAX 1000

/* The driver copies as much as it thinks that a class has, and a newer one may think more. */
#define ALLOC_PARAMS_ROOM 1024

static const char *remedy_for(const char *path, int number)
{
	if (number == EACCES || number == EPERM)
		return "; check its mode, and that a container is given this device";
	if (number == EIO)
		return "; the driver could not start the GPU, and dmesg says why";
	if (number != ENOENT && number != ENXIO && number != ENODEV)
		return "";
	if (!strcmp(path, NV_UVM_NODE))
		return "; load its module with nvidia-modprobe -u -c 0, or give it to the container";
	return "; make it with nvidia-modprobe, or give it to the container";
}

static int refuse_node(const char *path, int number)
{
	return error_set(number == ENODEV ? -ENXIO : -number, "cannot open %s: %s%s", path,
			 strerror(number), remedy_for(path, number));
}

int nv_check_node(const char *path)
{
	return access(path, R_OK | W_OK) ? refuse_node(path, errno) : 0;
}

int nv_open_node(const char *path, int *fd)
{
	for (int tries = 1; (*fd = open(path, O_RDWR | O_CLOEXEC)) < 0; tries++)
		if (errno != EINTR || tries == RETRIES_MAX)
			return refuse_node(path, errno);
	return 0;
}

int nv_open_gpu_node(const struct nv_driver *driver, int *fd)
{
	int32_t control_fd = driver->control_fd;
	char path[32];
	int err;

	snprintf(path, sizeof(path), NV_GPU_NODE, driver->minor);
	err = nv_open_node(path, fd);
	if (err)
		return err;
	err = nv_escape(*fd, NV_ESC_REGISTER_FD, &control_fd, sizeof(control_fd));
	if (!err)
		return 0;
	nv_close_node(fd);
	return error_prefix(err, "cannot register %s", path);
}

void nv_close_node(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* 0, or an errno. */
static int send_request(int fd, unsigned long number, void *request)
{
	for (int tries = 1; ioctl(fd, number, request) < 0; tries++)
		if ((errno != EINTR && errno != EAGAIN) || tries == RETRIES_MAX)
			return errno;
	return 0;
}

static int refused(int number, const char *kind, unsigned long request)
{
	if (!number)
		return 0;
	/*
	 * gVisor pins the caller's pages itself, and so gives EFAULT where the driver has a status.
	 */
	return error_set(number == ENOMEM || number == EFAULT ? -number : -EIO,
			 "the driver refused %s %#lx: %s", kind, request, strerror(number));
}

int nv_escape(int fd, unsigned int number, void *request, size_t bytes)
{
	unsigned long code = _IOC(_IOC_READ | _IOC_WRITE, NV_IOCTL_MAGIC, number, bytes);

	return refused(send_request(fd, code, request), "ioctl", number);
}

int nv_uvm_request(int fd, unsigned long number, void *request)
{
	return refused(send_request(fd, number, request), "UVM ioctl", number);
}

int nv_uvm_call(const struct nv_driver *driver, unsigned long number, void *request,
		const uint32_t *status, const char *what)
{
	int err = nv_uvm_request(driver->uvm_fd, number, request) ?: nv_status_check(*status);

	log_line("nvidia-uvm", "%s: status %#x", what, *status);
	return err ? error_prefix(err, "cannot %s", what) : 0;
}

void nv_uvm_undo(const struct nv_driver *driver, unsigned long number, void *request)
{
	send_request(driver->uvm_fd, number, request);
}

static int rm_alloc(struct nv_rm *rm, uint32_t parent, uint32_t handle, uint32_t class,
		    void *params, size_t bytes, uint32_t *status)
{
	const struct nv_driver *driver = rm->context;
	uint64_t room[ALLOC_PARAMS_ROOM / sizeof(uint64_t)] = { 0 };
	struct nv_alloc_request request = {
		.client = rm->client,
		.parent = parent,
		.object = handle,
		.class = class,
		.params = bytes ? (uintptr_t)memcpy(room, params, bytes) : 0,
		.params_bytes = bytes,
	};
	int err = nv_escape(driver->control_fd, NV_ESC_RM_ALLOC, &request, sizeof(request));

	if (bytes)
		memcpy(params, room, bytes);
	*status = request.status;
	log_line("nvidiactl", "allocate %#x of class %#x: status %#x", handle, class, *status);
	return err;
}

static int rm_control(struct nv_rm *rm, uint32_t object, uint32_t command, void *params,
		      size_t bytes, uint32_t *status)
{
	const struct nv_driver *driver = rm->context;
	struct nv_control_request request = {
		.client = rm->client,
		.object = object,
		.command = command,
		.params = (uintptr_t)params,
		.params_bytes = bytes,
	};
	int err = nv_escape(driver->control_fd, NV_ESC_RM_CONTROL, &request, sizeof(request));

	*status = request.status;
	log_line("nvidiactl", "control %#x of %#x: status %#x", command, object, *status);
	return err;
}

static int rm_free(struct nv_rm *rm, uint32_t parent, uint32_t handle, uint32_t *status)
{
	const struct nv_driver *driver = rm->context;
	struct nv_free_request request = { .client = rm->client,
					   .parent = parent,
					   .object = handle };
	int err = nv_escape(driver->control_fd, NV_ESC_RM_FREE, &request, sizeof(request));

	*status = request.status;
	log_line("nvidiactl", "free %#x: status %#x", handle, *status);
	return err;
}

const struct nv_rm_ops nv_driver_rm_ops = {
	.alloc = rm_alloc,
	.control = rm_control,
	.free = rm_free,
};
