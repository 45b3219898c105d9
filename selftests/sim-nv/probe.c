// SPDX-License-Identifier: MIT
/* probe CARD [MISTAKE]: opens that card, copies on it, and prints its UUID and what came out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

int main(int argc, char **argv)
{
	const char *mistake = argc > 2 ? argv[2] : "";
	struct client client;
	int status = open_client(&client, strtoul(argv[1], NULL, 10), STEPS);
	uint32_t handle;

	if (!status && !strcmp(mistake, "control"))
		control(&client, client.subdevice, 0x2080ffff, NULL, 0);
	if (!status && !strcmp(mistake, "bar"))
		status = allocate_memory(&client, VIDEO_CLASS, 512 << 20, &handle) ?:
				 prepare_mapping(&client, handle, 512 << 20, open_node(&client));
	if (!status) {
		client.token ^= !strcmp(mistake, "token");
		client.page[0x2000 / 4] = 42;
		status = copy(&client, client.page_address + 0x3000, client.page_address + 0x2000,
			      4);
	}
	if (status < 0)
		puts(strerror(-status));
	if (status > 0)
		printf("status %#x\n", status);
	if (status)
		return 3;
	for (size_t i = 0; i < sizeof(client.uuid); i++)
		printf("%02x", client.uuid[i]);
	printf(" %u\n", client.page[0x3000 / 4]);
	if (strcmp(mistake, "leak") != 0)
		close_client(&client);
	return 0;
}
