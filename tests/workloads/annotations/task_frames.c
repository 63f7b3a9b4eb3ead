/* Three frames inside the task `play`, and two outside any task. */
#include <hotwait.h>
#include <unistd.h>

static void draw(int frames)
{
	while (frames-- > 0) {
		hotwait_frame_begin("screen");
		usleep(1000);
		hotwait_frame_end("screen");
	}
}

int main(void)
{
	draw(2);
	HOTWAIT_TASK("play");
	draw(3);
	return 0;
}
