/* What programs do that profilers trip over. Each case prints the same on every run. */
#define _GNU_SOURCE
#include "cases.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define CHECK(truth)                                               \
	do {                                                       \
		if (!(truth)) {                                    \
			printf("line %d: %s\n", __LINE__, #truth); \
			exit(1);                                   \
		}                                                  \
	} while (0)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stop;

KEEP static void *works(void *unused)
{
	BURN(0.06);
	return NULL;
}

static void on_threads(int count, void *(*start)(void *))
{
	static pthread_t threads[2000];
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	for (long i = 0; i < count; i++)
		CHECK(pthread_create(&threads[i], &small, start, (void *)i) == 0);
	for (int i = 0; i < count; i++)
		CHECK(pthread_join(threads[i], NULL) == 0);
}

static void await(pid_t child, int wanted)
{
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == wanted << 8);
}

static void *contend(void *unused)
{
	while (!stop) {
		pthread_mutex_lock(&lock);
		void *volatile block = malloc(5000);
		free(block);
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

static void *spawn_children(void *index)
{
	if ((long)index >= 2)
		return contend(NULL);
	char *words[] = {"sh", "-c", "exit 3", NULL};
	for (int round = 0; round < 8; round++) {
		pid_t child = fork();
		if (child == 0) {
			BURN(0.001);
			_exit(1);
		}
		await(child, 1);
		if ((child = vfork()) == 0) {
			execlp("no-such-program", "x", NULL);
			execl("/bin/sh", "sh", "-c", "exit 2", NULL);
			_exit(127);
		}
		await(child, 2);
		CHECK(posix_spawnp(&child, "sh", NULL, NULL, words, environ) == 0);
		await(child, 3);
	}
	stop = 1;
	return NULL;
}

static void spawns_from_threads(void)
{
	on_threads(4, spawn_children);
}

static void *keep_errno(void *unused)
{
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	for (int i = 0; i < 300; i++) {
		errno = 1234;
		pthread_mutex_lock(&lock);
		BURN(0.00001);
		pthread_cond_timedwait(&never, &lock, &(struct timespec){0});
		pthread_cond_signal(&never);
		pthread_mutex_unlock(&lock);
		CHECK(errno == 1234);
	}
	return NULL;
}

static void keeps_errno(void)
{
	CHECK(errno == 0);
	on_threads(3, keep_errno);
	CHECK(errno == 0);
	sem_t empty;
	sem_init(&empty, 0, 0);
	CHECK(sem_timedwait(&empty, &(struct timespec){0}) < 0 && errno == ETIMEDOUT);
	CHECK(syscall(SYS_close, -1) < 0 && errno == EBADF);
	CHECK(execl("/", "/", NULL) < 0 && errno == EACCES);
	CHECK(!dlopen("/", RTLD_NOW));
	CHECK(execveat(AT_FDCWD, "/", (char *[]){"/", NULL}, environ, 0) < 0 && dlerror());
}

static void clears_its_environment(void)
{
	clearenv();
	on_another_thread(works);
	CHECK(system("env | grep -v '^PWD=' ; true") == 0);
	execl("/usr/bin/env", "env", NULL);
}

static sem_t waiting, never_posted;
static atomic_int cleanups;

static void clean_up(void *mutex)
{
	CHECK(!mutex || pthread_mutex_unlock(mutex) == 0);
	cleanups++;
}

static void *be_cancelled(void *how)
{
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	static pthread_t first;
	if ((long)how == 0) {
		first = pthread_self();
		pthread_mutex_lock(&lock);
	}
	pthread_cleanup_push(clean_up, how ? NULL : &lock);
	sem_post(&waiting);
	if ((long)how == 0)
		pthread_cond_wait(&never, &lock);
	if ((long)how == 1)
		sem_wait(&never_posted);
	if ((long)how == 2)
		pthread_join(first, NULL);
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	for (;;)
		;
	pthread_cleanup_pop(0);
}

static void *pass_no_cancellation_point(void *reached)
{
	pthread_cancel(pthread_self());
	for (int i = 0; i < 20; i++) {
		pthread_mutex_lock(&lock);
		BURN(0.0001);
		pthread_mutex_unlock(&lock);
	}
	++*(atomic_int *)reached;
	pthread_testcancel();
	return NULL;
}

static void cancels(void)
{
	atomic_int reached = 0;
	for (int round = 0; round < 10; round++) {
		pthread_t threads[6];
		for (long i = 0; i < 4; i++) {
			pthread_create(&threads[i], NULL, be_cancelled, (void *)i);
			sem_wait(&waiting);
		}
		for (int i = 4; i < 6; i++)
			pthread_create(&threads[i], NULL, pass_no_cancellation_point, &reached);
		for (int i = 5; i >= 0; i--) {
			void *result;
			if (i < 4)
				pthread_cancel(threads[i]);
			CHECK(pthread_join(threads[i], &result) == 0 && result == PTHREAD_CANCELED);
		}
	}
	printf("%d cleanups, %d reached\n", cleanups, reached);
}

static void *allocate(void *unused)
{
	void *volatile blocks[64] = {0};
	for (int i = 0; i < 500; i++)
		blocks[i % 64] = realloc(blocks[i % 64], (size_t)(i * 7919 % 70000 + 1));
	for (int i = 0; i < 64; i++)
		free(blocks[i]);
	return NULL;
}

static void allocates(void)
{
	Dl_info allocator;
	dladdr(dlsym(RTLD_DEFAULT, "malloc"), &allocator);
	puts(allocator.dli_fname);
	on_threads(64, allocate);
	on_another_thread(works);
	pid_t child = fork();
	if (child == 0)
		_exit(allocate(NULL) != NULL);
	await(child, 0);
}

static pthread_barrier_t all_there;

KEEP static void *meet(void *unused)
{
	pthread_barrier_wait(&all_there);
	return NULL;
}

static void has_2000_threads(void)
{
	pthread_barrier_init(&all_there, NULL, 2000);
	on_threads(2000, meet);
}

static void has_5000_children(void)
{
	for (int i = 0; i < 5000; i++) {
		pid_t child = fork();
		if (child == 0)
			_exit(i % 100);
		await(child, i % 100);
	}
}

/* No descriptor is left to take, so none of hotwait's may be needed or be in the way. */
static void uses_every_descriptor(void)
{
	int count = 0;
	while (open("/dev/null", O_RDONLY) >= 0)
		count++;
	on_another_thread(works);
	printf("%d descriptors\n", count);
}

/* Its verdict goes to a file, since nothing else is left open. */
static void becomes_a_daemon(void)
{
	enum { FILES = 40 };
	CHECK(daemon(1, 0) == 0);
	closefrom(0);
	for (int fd = 0; fd < FILES; fd++)
		if (open(".", O_TMPFILE | O_RDWR, 0600) != fd)
			_exit(1);
	on_another_thread(works);
	struct stat status;
	for (int fd = 0; fd < FILES; fd++)
		if (fstat(fd, &status) != 0 || status.st_size || lseek(fd, 0, SEEK_CUR))
			_exit(1);
	if (dup(0) == FILES)
		creat("untouched", 0600);
}

static void ignores_its_children(void)
{
	signal(SIGCHLD, SIG_IGN);
	if (fork() == 0)
		_exit(works(NULL) != NULL);
	CHECK(wait(NULL) < 0 && errno == ECHILD);
}

WORK(before_the_fork, 0.1)
WORK(after_the_parent, 0.1)

static void forks_and_leaves(void)
{
	before_the_fork();
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, contend, NULL);
	int parent_lives[2];
	CHECK(pipe(parent_lives) == 0);
	usleep(2000);
	if (fork() == 0) {
		span_count = 0;
		close(parent_lives[1]);
		CHECK(read(parent_lives[0], parent_lives, 1) == 0);
		after_the_parent();
	}
}

static sem_t posted;
static volatile int steps, posting_step;

static void on_step(int signal_number)
{
	if (++steps == posting_step)
		sem_post(&posted);
	if (steps > 20000) /* The calls take a few hundred. */
		_exit(1);
}

/* The trap flag raises SIGTRAP after each instruction. */
KEEP static void toggle_stepping(void)
{
	__asm__ volatile("pushfq; xorl $0x100, (%%rsp); popfq" ::: "cc", "memory");
}

/* At each instruction of a lock and an unlock in turn. */
static void posts_from_a_handler(void)
{
	sem_init(&posted, 0, 0);
	signal(SIGTRAP, on_step);
	for (posting_step = 0; posting_step < 120; posting_step++) {
		steps = 0;
		toggle_stepping();
		pthread_mutex_lock(&lock);
		pthread_mutex_unlock(&lock);
		sem_post(&posted);
		toggle_stepping();
	}
}

static void passes_what_libc_does_not_read(void)
{
	// NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker)
	void *volatile nothing = NULL;
	char *words[] = {"x", NULL};
	pid_t child;
	CHECK(sem_destroy(nothing) == 0 && pthread_rwlock_destroy(nothing) == 0);
	CHECK(execv(nothing, words) < 0 && errno == EFAULT);
	CHECK(execl(nothing, "x", NULL) < 0 && errno == EFAULT);
	CHECK(posix_spawn(&child, nothing, NULL, NULL, words, environ) == EFAULT);
	// NOLINTEND(clang-analyzer-core.NonNullParamChecker)
}

/* Its filter allows no system call. */
static void crashes_in_a_sandbox(void)
{
	struct sock_filter rule = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
	pid_t child = fork();
	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
		CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &rule}) ==
		      0);
		pthread_mutex_init(&lock, NULL);
		pthread_mutex_lock(&lock);
		__builtin_trap();
	}
	int status;
	CHECK(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGILL);
}

static void locks_after_vfork(void)
{
	pid_t child = vfork();
	if (child == 0) // NOLINTNEXTLINE(clang-analyzer-unix.Vfork)
		_exit(pthread_mutex_lock(&lock) + pthread_mutex_unlock(&lock));
	await(child, 0);
	pthread_mutex_lock(&lock);
	CHECK(lock.__data.__owner == gettid());
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(spawns_from_threads),
						  CASE(keeps_errno),
						  CASE(clears_its_environment),
						  CASE(cancels),
						  CASE(posts_from_a_handler),
						  CASE(locks_after_vfork),
						  CASE(crashes_in_a_sandbox),
						  CASE(passes_what_libc_does_not_read),
						  CASE(allocates),
						  CASE(has_2000_threads),
						  CASE(has_5000_children),
						  CASE(uses_every_descriptor),
						  CASE(becomes_a_daemon),
						  CASE(ignores_its_children),
						  CASE(forks_and_leaves),
						  {0}};
	setvbuf(stdout, NULL, _IOLBF, 0);
	return run_case(cases, argv[1]);
}
