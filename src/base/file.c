#include "base/file.h"

#include <errno.h>
#include <unistd.h>

int hw_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t step = write(fd, (const char *)bytes + done, size - done);
		if (step >= 0)
			done += (size_t)step;
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}
