// SPDX-License-Identifier: MIT
// The vector add as a C++ user would write it. Usage: vector_add PROGRAM
#include <iostream>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <rig/rig.h>

static void check(int err)
{
	if (err)
		throw std::runtime_error(rig_error_message());
}

int main(int, char **argv)
{
	std::vector<float> values(1024), sums(values.size());
	const size_t bytes = values.size() * sizeof(float);
	const uint32_t count = values.size();
	rig_program *program;
	rig_kernel *kernel;
	rig_buffer *buffer;
	rig_device *opened;
	size_t right = 0;

	check(rig_open(nullptr, nullptr, &opened));
	std::unique_ptr<rig_device, decltype(&rig_close)> device(opened, rig_close);
	rig_queue *queue = rig_device_queue(opened);

	std::iota(values.begin(), values.end(), 0.5f);
	check(rig_program_load_file(opened, argv[1], &program));
	check(rig_program_kernel(program, "vector_add", &kernel));
	check(rig_buffer_alloc(opened, RIG_MEMORY_DEVICE, 2 * bytes, &buffer));

	const rig_arg args[] = { rig_arg_buffer(buffer, 0), rig_arg_buffer(buffer, 0),
				 rig_arg_buffer(buffer, bytes),
				 rig_arg_value(&count, sizeof(count)) };
	const struct rig_launch_config launch = {
		sizeof(launch), { count / 256, 1, 1 }, { 256, 1, 1 }, 0, 0, args, 4, {}
	};

	check(rig_write(queue, buffer, 0, values.data(), bytes));
	check(rig_launch(queue, kernel, &launch, nullptr));
	check(rig_read(queue, buffer, bytes, sums.data(), bytes));
	for (size_t i = 0; i < count; i++)
		right += sums[i] == 2 * values[i];
	std::cout << right << " of " << count << " sums are right\n";
	return right != count;
}
