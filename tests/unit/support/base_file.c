/** @file Files that hotwait makes for itself. */
#include "base/os/file.h"
#include "unit.h"

#include <sys/stat.h>
#include <unistd.h>

static void a_file_with_no_path_is_closed_to_others(void **state)
{
	int fd = hw_file_open_unnamed("test");
	struct stat status;
	assert_int_equal(fstat(fd, &status), 0);
	assert_int_equal(status.st_mode & ALLPERMS, 0600);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_with_no_path_is_closed_to_others),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
