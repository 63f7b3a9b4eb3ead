/** @file A lock in shared memory has one row, wherever it is mapped. */
#include "base/os/file.h"
#include "memory_file.h"
#include "record/linux/target.h"
#include "record/rows/sync_objects.h"

static void many_locks_mapped_twice_have_one_row_each(void **state)
{
	enum { LOCKS = 2000, SIZE = 64 };
	hw_cleanup(hw_closep) int fd = file_holding("", 0);
	assert_int_equal(ftruncate(fd, (off_t)LOCKS * SIZE), 0);
	char *views[2];
	for (size_t i = 0; i < HW_COUNT(views); i++)
		views[i] = mmap(NULL, (size_t)LOCKS * SIZE, PROT_READ, MAP_SHARED, fd, 0);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	struct hw_modules modules = {.result = &result, .target = &hw_linux_target};
	hw_cleanup(hw_sync_objects_deinit) struct hw_sync_objects objects = {.modules = &modules};
	struct hw_space space = {0};
	struct hw_object_use use = {.space = &space, .may_be_shared = true};
	use.memory = hw_sync_objects_add_memory(&objects,
						(struct hw_memory){(uint32_t)getpid(), 0, HW_NONE});
	for (size_t lock = 0; lock < LOCKS; lock++) {
		uint32_t first = (uint32_t)result.objects.count;
		for (size_t i = 0; i < HW_COUNT(views); i++) {
			use.address = (uintptr_t)views[i] + lock * SIZE;
			assert_int_equal(hw_sync_objects_find(&objects, &use), first);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(many_locks_mapped_twice_have_one_row_each)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
