/* Draws the Mandelbrot set on several threads, with three everyday mistakes for hotwait to find:
 * the palette is prepared on one thread, the bands differ in cost, and the end is polled for.
 * Build: cc -O2 -g -pthread mandelbrot.c -o mandelbrot -lm */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { WIDTH = 1200, HEIGHT = 800, MAX_STEPS = 1000, BANDS = 4, POLL_MS = 500 };

static unsigned char palette[MAX_STEPS + 1], image[HEIGHT][WIDTH];
static unsigned long checksum;
static atomic_bool saved;

/* Each shade is an integral, taken in far smaller steps than eight bits need. */
static void build_palette(void)
{
	enum { SLICES = 230000 };
	for (int shade = 0; shade <= MAX_STEPS; shade++) {
		double width = (double)shade / MAX_STEPS / SLICES, area = 0;
		for (int slice = 0; slice < SLICES; slice++)
			area += width / (0.05 + slice * width * 0.95) / 3.2;
		palette[shade] = (unsigned char)lround(255 * area);
	}
}

static int steps_to_escape(double re, double im)
{
	double x = 0, y = 0;
	int steps = 0;
	for (; steps < MAX_STEPS && x * x + y * y < 4; steps++) {
		double next_x = x * x - y * y + re;
		y = 2 * x * y + im;
		x = next_x;
	}
	return steps;
}

static void *draw_band(void *arg)
{
	int first = *(int *)arg * HEIGHT / BANDS;
	for (int row = first; row < first + HEIGHT / BANDS; row++) {
		double im = 1.0 - 1.1 * row / HEIGHT;
		for (int column = 0; column < WIDTH; column++)
			image[row][column] = palette[steps_to_escape(2.5 * column / WIDTH - 2, im)];
	}
	return NULL;
}

static void *save_image(void *arg)
{
	for (int row = 0; row < HEIGHT; row++)
		for (int column = 0; column < WIDTH; column++)
			checksum = checksum * 31 + image[row][column];
	saved = 1;
	return arg;
}

static void wait_until_saved(void)
{
	do {
		usleep(POLL_MS * 1000);
	} while (!saved);
}

static pthread_t start(void *(*function)(void *), void *arg)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, function, arg)) {
		fputs("mandelbrot: cannot start a thread\n", stderr);
		exit(1);
	}
	return thread;
}

int main(void)
{
	build_palette();

	pthread_t painters[BANDS];
	int bands[BANDS];
	for (int band = 0; band < BANDS; band++) {
		bands[band] = band;
		painters[band] = start(draw_band, &bands[band]);
	}
	for (int band = 0; band < BANDS; band++)
		pthread_join(painters[band], NULL);

	pthread_detach(start(save_image, NULL));
	wait_until_saved();
	printf("Drew %d x %d pixels, checksum %016lx\n", WIDTH, HEIGHT, checksum);
	return 0;
}
