// SPDX-License-Identifier: MIT
/* What the process holds of KFD and of each GPU. The order is that of ROCm's libhsakmt. */
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "amd/kfd/internal.h"

#define KFD_DEVICE     "/dev/kfd"
#define BUSY_TRIES_MAX 1000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_guard = PTHREAD_ONCE_INIT;
static struct kfd_process *current;

void kfd_lock(void)
{
	pthread_mutex_lock(&lock);
}

void kfd_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/*
 * KFD refuses a child its parent's descriptor, and the child may open its own. The lock is not
 * taken for the fork, since handlers run in no fixed order and the engine's lock comes first.
 */
static void disown_in_child(void)
{
	if (current && !current->is_inherited) {
		current->is_inherited = true;
		close(current->fd);
		for (const struct kfd_gpu *gpu = current->gpus; gpu; gpu = gpu->next)
			close(gpu->render_fd);
	}
	pthread_mutex_init(&lock, NULL);
}

static void guard_forks(void)
{
	pthread_atfork(NULL, NULL, disown_in_child);
}

int kfd_try(int fd, unsigned long request, void *args)
{
	for (int busy = 0; ioctl(fd, request, args) < 0;) {
		if (errno == EAGAIN && ++busy < BUSY_TRIES_MAX)
			sched_yield();
		else if (errno != EINTR)
			return errno > 0 ? -errno : -EIO;
	}
	return 0;
}

int kfd_failure(int err, const char *request)
{
	if (err == -ENOMEM)
		return error_set(err, "out of memory in %s", request);
	if (err == -ENODEV)
		return error_set(err, "the GPU is gone, says %s", request);
	return error_set(-EIO, "%s failed: %s; the kernel's log may say why", request,
			 strerror(-err));
}

static int refuse_permission(const char *path)
{
	struct group group, *found = NULL;
	char names[16384];
	struct stat status;

	if (stat(path, &status) || (status.st_mode & 0060) != 0060)
		return error_set(-EACCES, "no permission to open %s, and no group has it either",
				 path);
	if (getgrgid_r(status.st_gid, &group, names, sizeof(names), &found) || !found)
		return error_set(
			-EACCES,
			"no permission to open %s; join group %u, as with Docker's --group-add %u",
			path, status.st_gid, status.st_gid);
	return error_set(
		-EACCES,
		"no permission to open %s; join the group '%s' (sudo usermod -aG %s $USER), and log in again",
		path, group.gr_name, group.gr_name);
}

static int refuse_node(const char *path)
{
	if (errno == EACCES)
		return refuse_permission(path);
	if (errno == ENOENT || errno == EPERM)
		return error_set(errno == EPERM ? -EACCES : -ENOENT,
				 "cannot open %s: %s; a container needs --device %s", path,
				 strerror(errno), path);
	return error_set(errno == ENOMEM ? -ENOMEM : -EIO, "cannot open %s: %s", path,
			 strerror(errno));
}

static int open_node(const char *path, int *fd)
{
	do
		*fd = open(path, O_RDWR | O_CLOEXEC);
	while (*fd < 0 && errno == EINTR);
	return *fd < 0 ? refuse_node(path) : 0;
}

struct render_path {
	char text[40];
};

static struct render_path render_path(const struct kfd_node *node)
{
	struct render_path path;

	snprintf(path.text, sizeof(path.text), "/dev/dri/renderD%" PRIu64, node->drm_render_minor);
	return path;
}

int kfd_check_access(const struct kfd_node *node)
{
	struct render_path render = render_path(node);

	if (access(KFD_DEVICE, R_OK | W_OK))
		return refuse_node(KFD_DEVICE);
	return access(render.text, R_OK | W_OK) ? refuse_node(render.text) : 0;
}

static int check_version(struct kfd_process *process)
{
	struct kfd_ioctl_get_version_args version = { 0 };
	int err = KFD_CALL(process, GET_VERSION, &version);

	process->minor = version.minor_version;
	if (!err && (version.major_version != 1 || process->minor < KFD_MINOR_OF_LINUX_6_1))
		return error_set(
			-EOPNOTSUPP,
			"KFD's interface is %u.%u; rig needs 1.%d or a later 1, from Linux 6.1 on",
			version.major_version, process->minor, KFD_MINOR_OF_LINUX_6_1);
	return err;
}

static int open_process(void)
{
	struct kfd_process *process = calloc(1, sizeof(*process));
	int err;

	if (!process)
		return error_no_memory();
	err = open_node(KFD_DEVICE, &process->fd) ?: check_version(process);
	if (err) {
		if (process->fd >= 0)
			close(process->fd);
		free(process);
		return err;
	}
	process->parent = current;
	current = process;
	return 0;
}

static int acquire(struct kfd_gpu *gpu, const struct kfd_node *node)
{
	struct kfd_ioctl_acquire_vm_args args = { .gpu_id = gpu->id };
	struct render_path render = render_path(node);
	int err = open_node(render.text, &gpu->render_fd);

	if (err)
		return err;
	args.drm_fd = gpu->render_fd;
	err = KFD_TRY(gpu->process, ACQUIRE_VM, &args);
	if (!err)
		return 0;
	close(gpu->render_fd);
	if (err == -EBUSY)
		return error_set(
			err,
			"another library of this process, such as ROCm's runtime, has the GPU, and KFD allows only one");
	return kfd_failure(err, "KFD's ACQUIRE_VM");
}

static int find_or_acquire(const struct kfd_node *node, uint32_t id, struct kfd_gpu **found)
{
	struct kfd_gpu *gpu = current->gpus;
	int err;

	while (gpu && gpu->id != id)
		gpu = gpu->next;
	if (!gpu) {
		gpu = calloc(1, sizeof(*gpu));
		if (!gpu)
			return error_no_memory();
		gpu->process = current;
		gpu->id = id;
		err = acquire(gpu, node);
		if (err) {
			free(gpu);
			return err;
		}
		gpu->next = current->gpus;
		current->gpus = gpu;
	}
	*found = gpu;
	return 0;
}

static int read_apertures(struct kfd_gpu *gpu)
{
	struct kfd_process_device_apertures *all = calloc(KFD_NODES_MAX, sizeof(*all));
	struct kfd_ioctl_get_process_apertures_new_args args = {
		.kfd_process_device_apertures_ptr = (uintptr_t)all,
	};
	int err;

	if (!all)
		return error_no_memory();
	/* The first call asks how many there are. */
	err = KFD_CALL(gpu->process, GET_PROCESS_APERTURES_NEW, &args);
	if (args.num_of_nodes > KFD_NODES_MAX)
		args.num_of_nodes = KFD_NODES_MAX;
	if (!err)
		err = KFD_CALL(gpu->process, GET_PROCESS_APERTURES_NEW, &args);
	for (size_t i = 0; i < KFD_NODES_MAX && !err; i++) {
		if (all[i].gpu_id != gpu->id)
			continue;
		gpu->shared_base = all[i].lds_base;
		gpu->private_base = all[i].scratch_base;
	}
	free(all);
	if (!err && !gpu->shared_base)
		return error_set(-EIO, "KFD gives this process no apertures on the GPU");
	return err;
}

/* Recent kernels set a process's apertures and unaligned access only in this call. */
static int set_memory_policy(struct kfd_gpu *gpu)
{
	struct kfd_ioctl_set_memory_policy_args args = {
		.gpu_id = gpu->id,
		.default_policy = KFD_IOC_CACHE_POLICY_NONCOHERENT,
		.alternate_policy = KFD_IOC_CACHE_POLICY_COHERENT,
	};

	return KFD_CALL(gpu->process, SET_MEMORY_POLICY, &args);
}

/*
 * It clears what the MES scheduler remembers of an earlier process. Another library may be first.
 */
static int enable_runtime(struct kfd_process *process)
{
	struct kfd_ioctl_runtime_enable_args args = { .mode_mask =
							      KFD_RUNTIME_ENABLE_MODE_ENABLE_MASK };
	int err = 0;

	if (!process->has_runtime && process->minor >= KFD_MINOR_WITH_RUNTIME_ENABLE)
		err = KFD_TRY(process, RUNTIME_ENABLE, &args);
	if (err && err != -EBUSY && err != -EEXIST)
		return kfd_failure(err, "KFD's RUNTIME_ENABLE");
	process->has_runtime = true;
	return 0;
}

int kfd_context_create(struct kfd_gpu *gpu, uint32_t *context)
{
	union drm_amdgpu_ctx args = { .in.op = AMDGPU_CTX_OP_ALLOC_CTX };
	int err = DRM_CALL(gpu, CTX, &args);

	if (!err)
		*context = args.out.alloc.ctx_id;
	return err;
}

void kfd_context_free(struct kfd_gpu *gpu, uint32_t *context)
{
	union drm_amdgpu_ctx args = { .in = { .op = AMDGPU_CTX_OP_FREE_CTX, .ctx_id = *context } };

	if (*context)
		DRM_TRY(gpu, CTX, &args);
	*context = 0;
}

static void release(struct kfd_gpu *gpu)
{
	kfd_context_free(gpu, &gpu->context);
	kfd_unmap_doorbells(gpu);
	kfd_unmap_hdp_page(gpu);
}

static int start_using(struct kfd_gpu *gpu)
{
	int err = set_memory_policy(gpu) ?: read_apertures(gpu);

	if (!err)
		err = enable_runtime(gpu->process) ?: kfd_map_hdp_page(gpu);
	if (!err)
		err = kfd_context_create(gpu, &gpu->context) ?: kfd_events_attach(gpu);
	if (err)
		release(gpu);
	return err;
}

void kfd_gpu_put(struct kfd_gpu *gpu)
{
	kfd_lock();
	if (!--gpu->users) {
		kfd_events_detach(gpu);
		release(gpu);
	}
	kfd_unlock();
}

int kfd_gpu_get(const struct kfd_node *node, struct kfd_gpu **got)
{
	struct kfd_gpu *gpu = NULL;
	uint64_t id;
	int err = sysfs_read_number(&this_machine, &id, KFD_NODES "/%u/gpu_id", node->number);

	if (err)
		return err;
	if (!id || id > UINT32_MAX)
		return error_set(-EIO, "KFD's node %u has %" PRIu64 " as its GPU's id",
				 node->number, id);
	pthread_once(&fork_guard, guard_forks);
	kfd_lock();
	if (!current || current->is_inherited)
		err = open_process();
	if (!err)
		err = find_or_acquire(node, id, &gpu);
	if (!err && !gpu->users)
		err = start_using(gpu);
	if (!err) {
		gpu->users++;
		*got = gpu;
	}
	kfd_unlock();
	return err;
}
