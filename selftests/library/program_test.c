// SPDX-License-Identifier: MIT
/* Loading NVIDIA's kinds of program, on an sm_89 card. */
#include <stdlib.h>

#include <rig/nv_abi.h>

#include "library/bench.h"

BENCH_FIXTURE()

static size_t slurp(const char *path, char *bytes, size_t room)
{
	FILE *file = fopen(path, "rb");
	size_t size = file ? fread(bytes, 1, room, file) : 0;

	if (file)
		fclose(file);
	return size;
}

/* The first sum that the program's vector_add gives for 1.5 + 1.5, or -1. */
static float run_vector_add(struct bench *b, struct rig_program *program)
{
	uint32_t count = WORDS;
	struct rig_arg words = rig_arg_buffer(b->words, 0);
	struct rig_arg args[] = { words, words, words, rig_arg_value(&count, sizeof(count)) };
	struct rig_launch_config launch = one_block(args, 4);
	struct rig_kernel *kernel;
	float value = 1.5f;

	if (rig_fill(b->queue, b->words, 0, BYTES, &value, sizeof(value), NULL) ||
	    rig_program_kernel(program, "vector_add", &kernel) ||
	    rig_launch(b->queue, kernel, &launch, NULL) ||
	    rig_read(b->queue, b->words, 0, &value, sizeof(value)))
		return -1;
	return value;
}

TEST_F(bench, a_cubin_loads_from_unaligned_memory_that_is_then_reused)
{
	static char bytes[1 << 16];
	size_t size = slurp(KERNELS "vector_add.sm_89.cubin", bytes + 1, sizeof(bytes) - 1);
	struct rig_program *program;

	ASSERT_OK(rig_program_load(self->b.device, bytes + 1, size, &program));
	memset(bytes, 0xff, sizeof(bytes));
	EXPECT_TRUE(run_vector_add(&self->b, program) == 3.0f);
}

TEST_F(bench, ptx_needs_no_nul_after_it)
{
	static char text[1 << 14];
	size_t size = slurp(KERNELS "vector_add.ptx", text, sizeof(text));
	struct rig_program *program;
	int err;

	memset(text + size, '!', sizeof(text) - size);
	err = rig_program_load(self->b.device, text, size, &program);
	if (err == -EOPNOTSUPP)
		SKIP(return, "NVIDIA's compiler is not installed");
	ASSERT_OK(err);
	EXPECT_TRUE(run_vector_add(&self->b, program) == 3.0f);
}

TEST_F(bench, bad_ptx_gives_the_compilers_log)
{
	static const char text[] = ".version 7.0\n.target sm_80\n.address_size 64\n"
				   ".visible .entry k()\n{\n\tfrobnicate.u32 %r1;\n\tret;\n}\n";
	struct rig_program *program;
	int err = rig_program_load(self->b.device, text, sizeof(text), &program);

	if (err == -EOPNOTSUPP)
		SKIP(return, "NVIDIA's compiler is not installed");
	EXPECT_REFUSED(err, -ENOEXEC, "frobnicate");
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST_F(bench, unusable_files_are_refused_by_cause)
{
	static const struct {
		const char *path;
		int err;
		const char *cause;
	} files[] = {
		{ KERNELS "absent.cubin", -ENOENT, "absent.cubin: No such file" },
		{ KERNELS, -EISDIR, "Is a directory" },
		{ "/dev/zero", -EINVAL, "not a regular file" },
		{ KERNELS "tests.cu", -ENOEXEC, "not a cubin, a fatbin or PTX" },
		{ "/proc/self/exe", -ENOEXEC, "not a cubin, a fatbin or PTX" },
		{ KERNELS "vector_add.sm_90.cubin", -ENOEXEC,
		  "compiled for sm_90; this GPU is sm_89" },
		{ KERNELS "vector_add.sm_120.fatbin", -ENOEXEC, "sm_120; this GPU is sm_89" },
	};
	struct rig_program *program;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_REFUSED(rig_program_load_file(self->b.device, files[i].path, &program),
			       files[i].err, files[i].cause);
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST_F(bench, no_truncation_reaches_the_driver)
{
	static const char *const paths[] = { KERNELS "vector_add.sm_89.cubin",
					     KERNELS "tests.fatbin" };
	static char bytes[1 << 17];
	struct rig_program *program;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		size_t size = slurp(paths[i], bytes, sizeof(bytes));

		ASSERT_GT(size, 1000);
		for (size_t cut = 0; cut < size; cut += cut < 100 ? 1 : 37)
			ASSERT_EQ(-ENOEXEC, rig_program_load(self->b.device, bytes, cut, &program));
	}
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST_F(bench, a_kernel_tells_its_arguments_and_limits)
{
	const struct rig_kernel_info *info;
	struct rig_kernel *kernel, *again;
	uint32_t threads;

	ASSERT_OK(rig_program_kernel(self->b.program, "pick_word", &kernel));
	ASSERT_OK(rig_program_kernel(self->b.program, "pick_word", &again));
	EXPECT_EQ(kernel, again);
	info = rig_kernel_get_info(kernel);
	ASSERT_EQ(2, info->arg_count);
	EXPECT_EQ(4000, info->arg_sizes[0]);
	EXPECT_EQ(8, info->arg_sizes[1]);
	EXPECT_EQ(99 << 10, info->max_dynamic_shared_bytes);
	/* Two blocks of 768 fill sm_89's 1536 threads, which blocks of 1024 cannot. */
	ASSERT_OK(rig_kernel_suggest_block(kernel, 0, &threads));
	EXPECT_EQ(768, threads);

	ASSERT_OK(rig_program_kernel(self->b.program, "bounded", &kernel));
	EXPECT_EQ(64, rig_kernel_get_info(kernel)->max_block_threads);
	ASSERT_OK(rig_kernel_suggest_block(kernel, 0, &threads));
	EXPECT_EQ(64, threads);
	EXPECT_REFUSED(rig_kernel_occupancy(kernel, 65, 0, &threads), -EINVAL, "1 to 64 threads");
}

TEST_F(bench, a_managed_global_is_shared_with_the_host)
{
	struct rig_launch_config launch = one_block(NULL, 0);
	struct rig_buffer *global;
	uint32_t *count;

	ASSERT_OK(rig_program_global(self->b.program, "managed_count", &global));
	count = rig_buffer_host(global);
	ASSERT_NE(NULL, count);
	*count *= 2;
	launch.block[0] = 1;
	ASSERT_OK(launch_named(&self->b, self->b.queue, "count_managed", launch, NULL));
	ASSERT_OK(rig_queue_finish(self->b.queue));
	rig_buffer_free(global);
	EXPECT_EQ(11, *count);
}

TEST(the_shipped_kernels_have_code_for_the_first_kepler)
{
	const char *const paths[] = { "lib/examples/vector_add.fatbin",
				      "lib/cli/check/kernels.fatbin" };
	static char code[1 << 18];

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct rig_fatbin *fatbin;
		uint32_t entry;

		ASSERT_OK(rig_fatbin_parse(code, slurp(paths[i], code, sizeof(code)), &fatbin));
		ASSERT_OK(rig_fatbin_select(fatbin, 30, 0, &entry));
		rig_fatbin_free(fatbin);
	}
}

TEST_HARNESS_MAIN
