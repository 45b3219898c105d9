// SPDX-License-Identifier: MIT
/* The NV path beside its driver: versions, forks, failing calls, compilers and many queues. */
#include <dirent.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <rig/nv_abi.h>

#include "core/file.h"
#include "library/bench.h"
#include "nv/rm/layout.h"

BENCH_FIXTURE()

static const struct nv_layout *layout_of(const char *text)
{
	struct nv_version version;

	return nv_version_parse(text, &version) ? nv_layout_of(version) : NULL;
}

TEST(layouts_change_within_releases_and_end_on_both_sides)
{
	static const char *const refused[] = { "530.41.03", "611",	   "615.15.00", "",
					       "570.",	    ".570",	   "570.x",	"-570",
					       "570.1.2.3", "4294967866.1" };

	EXPECT_EQ(304, layout_of("535.54.03")->channel);
	EXPECT_EQ(360, layout_of("535.43.28")->channel);
	EXPECT_EQ(360, layout_of("535")->channel);
	EXPECT_EQ(32, layout_of("550.40.07")->uvm_gpus);
	EXPECT_EQ(256, layout_of("550.54.14")->uvm_gpus);
	EXPECT_EQ(nv_layout_find(570), layout_of("570.144"));
	EXPECT_EQ(376, layout_of("610.57.04")->channel);
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		EXPECT_EQ(NULL, layout_of(refused[i])) TH_LOG("'%s'", refused[i]);
	}
}

static int count_files(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static int use_inherited(struct bench *inherited, int files_of_parent)
{
	struct bench own;

	if (add_to(inherited, inherited->queue, inherited->words, 1, NULL) != -ENODEV ||
	    !strstr(rig_error_message(), "forked"))
		return 1;
	if (count_files() >= files_of_parent)
		return 2;
	if (bench_open(&own, NULL, DEFAULTS))
		return 3;
	rig_buffer_free(inherited->words);
	rig_close(inherited->device);
	if (add_to(&own, own.queue, own.words, 5, NULL) || last_word(&own, own.words) != 5)
		return 4;
	rig_close(own.device);
	return 0;
}

TEST_F(bench, a_child_opens_the_gpu_again_and_leaves_its_parents_work_alone)
{
	int files = count_files(), status;
	pid_t child;

	ASSERT_OK(add_after_gate(&self->b, self->b.words, NULL));
	child = fork();
	if (!child)
		_exit(use_inherited(&self->b, files));
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	*self->b.gate = 1;
	EXPECT_EQ(1, last_word(&self->b, self->b.words));
}

static int use_everything(void)
{
	const struct rig_queue_options sliced = { .size = sizeof(sliced),
						  .time_slice_ns = NS_PER_MS };
	static char own[5000];
	struct rig_buffer *buffer;
	struct bench b = { 0 };
	struct rig_queue *queue;
	int err = bench_open(&b, NULL, DEFAULTS);

	if (!err)
		err = rig_buffer_alloc(b.device, RIG_MEMORY_MAPPED, 1, &buffer) ?:
			      rig_buffer_register(b.device, own, sizeof(own), &buffer);
	if (!err)
		err = rig_queue_create(b.device, &sliced, &queue) ?:
			      add_to(&b, queue, b.words, 1, NULL);
	/* Whatever failed, a device that opened still works. */
	if (b.device && rig_device_finish(b.device))
		err = 1;
	rig_close(b.device);
	return err;
}

TEST_F_TIMEOUT(bench, each_call_to_the_driver_fails_in_turn_and_nothing_leaks, 600)
{
	void (*fail)(const char *, uint64_t, int) = dlsym(RTLD_DEFAULT, "sim_fail_call");
	uint64_t (*count)(const char *) = dlsym(RTLD_DEFAULT, "sim_count_calls");
	uint64_t step = getenv("EVERY_CALL") ? 1 : 5, calls, failures = 0;
	int files;

	ASSERT_OK(use_everything());
	calls = count("any");
	files = count_files();
	for (uint64_t nth = 1; nth <= calls; nth += step) {
		int err;

		fail("any", nth, ENOMEM);
		err = use_everything();
		ASSERT_LE(err, 0) TH_LOG("call %lu: %s", nth, rig_error_message());
		ASSERT_EQ(files, count_files()) TH_LOG("call %lu", nth);
		failures += !!err;
	}
	/* The rest are calls that free. */
	EXPECT_GT(failures * step, calls / 2);
	EXPECT_NO_LEAK();
}

TEST_F(bench, more_queues_than_a_group_holds_all_run)
{
	struct rig_point last = { 0 };

	for (int i = 0; i < 70; i++) {
		struct rig_queue *queue;

		ASSERT_OK(rig_queue_create(self->b.device, NULL, &queue));
		ASSERT_OK(rig_queue_wait(queue, last));
		ASSERT_OK(add_to(&self->b, queue, self->b.words, 1, &last));
	}
	ASSERT_OK(rig_point_wait(last));
	EXPECT_EQ(70, last_word(&self->b, self->b.words));
}

TEST_F(bench, memory_that_cannot_be_pinned_is_refused)
{
	struct rig_buffer *buffer;

	EXPECT_REFUSED(rig_buffer_register(self->b.device, (void *)4096, 100, &buffer), -EFAULT,
		       "must be mapped and writable");
	EXPECT_REFUSED(rig_buffer_register(self->b.device, (void *)self->b.gate, 4, &buffer),
		       -EEXIST, "pinned already");
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST(a_hung_kernel_is_ended_before_its_memory_is_given_back)
{
	static volatile uint32_t own[WORDS];
	struct rig_buffer *registered;
	struct bench b;

	ASSERT_OK(bench_open(&b, NULL, QUICK_HANG));
	ASSERT_OK(rig_buffer_register(b.device, (void *)own, BYTES, &registered));
	ASSERT_OK(add_after_gate(&b, registered, NULL));
	EXPECT_REFUSED(rig_queue_finish(b.queue), -ENODEV, "hung");
	rig_buffer_free(b.words);
	*b.gate = 1;
	usleep(100000);
	EXPECT_EQ(0, own[0]);
	rig_close(b.device);
}

static int extract_cubin(const char *path, void **cubin, size_t *bytes)
{
	struct rig_fatbin *fatbin = NULL;
	void *file = NULL;
	uint32_t entry;
	int err = file_read(path, 1 << 20, &file, bytes) ?: rig_fatbin_parse(file, *bytes, &fatbin);

	if (!err)
		err = rig_fatbin_select(fatbin, 86, 0, &entry) ?:
			      rig_fatbin_extract(fatbin, entry, cubin, bytes);
	rig_fatbin_free(fatbin);
	free(file);
	return err;
}

TEST_F_TIMEOUT(bench, a_spoilt_cubin_loads_or_is_refused_and_harms_nothing, 300)
{
	unsigned int seed = 1, loaded = 0, refused = 0;
	uint8_t *cubin;
	size_t bytes;

	ASSERT_OK(extract_cubin(KERNELS "tests.fatbin", (void **)&cubin, &bytes));
	for (int round = 0; round < 300; round++) {
		/* The tables are at the two ends of the file, and the code is between them. */
		size_t at = (bytes - 3000 + rand_r(&seed) % 8000) % bytes;
		uint8_t was = cubin[at];
		struct rig_program *program;
		struct rig_kernel *kernel;
		const char *name;

		cubin[at] = rand_r(&seed);
		if (rig_program_load(self->b.device, cubin, bytes, &program)) {
			refused++;
		} else {
			for (size_t i = 0; (name = rig_program_kernel_name(program, i)); i++)
				rig_program_kernel(program, name, &kernel);
			rig_program_free(program);
			loaded++;
		}
		cubin[at] = was;
	}
	free(cubin);
	EXPECT_GT(loaded, 0);
	EXPECT_GT(refused, 0);
	EXPECT_OK_AFTERWARDS(&self->b);
}

#define PTX_HEAD ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry k()\n"

static int load_text(struct bench *bench, const char *text)
{
	return rig_program_load(bench->device, text, strlen(text), &bench->program);
}

TEST_F(bench, a_missing_compiler_is_named)
{
	setenv("RIG_NV_PTXAS", "/nonexistent/ptxas", 1);
	EXPECT_REFUSED(
		load_text(&self->b, PTX_HEAD "{ ret; }"), -EOPNOTSUPP,
		"/nonexistent/ptxas is not installed; compile it with nvcc -cubin -arch=sm_");
	setenv("RIG_NV_PTXAS", "true", 1);
	EXPECT_REFUSED(load_text(&self->b, PTX_HEAD "{ ret; }"), -ENOEXEC, "true cannot compile");
}

TEST_F(bench, ptxas_compiles_and_its_log_is_shown)
{
	struct rig_launch_config launch = one_block(NULL, 0);
	int files = count_files(), err;

	setenv("RIG_NV_PTXAS", "ptxas", 1);
	err = load_text(&self->b, PTX_HEAD ".reqntid 4, 2\n{ ret; }");
	if (err == -EOPNOTSUPP)
		SKIP(return, "ptxas is not on the PATH");
	ASSERT_OK(err);
	launch.block[0] = 8;
	EXPECT_REFUSED(launch_named(&self->b, self->b.queue, "k", launch, NULL), -EINVAL,
		       "must be 4,2,1, not 8,1,1");
	launch.block[0] = 4;
	launch.block[1] = 2;
	ASSERT_OK(launch_named(&self->b, self->b.queue, "k", launch, NULL));
	ASSERT_OK(rig_queue_finish(self->b.queue));
	EXPECT_REFUSED(load_text(&self->b, PTX_HEAD "{ frobnicate; }"), -ENOEXEC, "frobnicate");
	EXPECT_EQ(files, count_files());
}

TEST_HARNESS_MAIN
