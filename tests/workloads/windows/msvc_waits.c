/* Calls Microsoft's libraries as the code that MSVC makes for std::mutex, std::condition_variable
 * and OpenMP does. Link it with msvcp140.dll and vcomp140.dll. */
#include "truth_win.h"

#include <process.h>

struct _Mtx_internal_imp_t {
	int64_t words[10];
};
struct _Cnd_internal_imp_t {
	int64_t words[9];
};
void _Mtx_init_in_situ(struct _Mtx_internal_imp_t *mutex, int type);
int _Mtx_lock(struct _Mtx_internal_imp_t *mutex), _Mtx_unlock(struct _Mtx_internal_imp_t *mutex);
void _Cnd_init_in_situ(struct _Cnd_internal_imp_t *condition);
int _Cnd_wait(struct _Cnd_internal_imp_t *condition, struct _Mtx_internal_imp_t *mutex);
int _Cnd_signal(struct _Cnd_internal_imp_t *condition);
void _vcomp_set_num_threads(int count), _vcomp_fork(int is_parallel, int count, void *body, ...);
void _vcomp_barrier(void), _vcomp_enter_critsect(void **name), _vcomp_leave_critsect(void *name);
int omp_get_thread_num(void);

static struct _Mtx_internal_imp_t table_mutex;
static struct _Cnd_internal_imp_t table_full;
static void *critical;
static volatile LONG is_held, is_full;

KEEP static void rebuild_table(void)
{
	_Mtx_lock(&table_mutex);
	is_held = 1;
	BURN(0.2);
	_Mtx_unlock(&table_mutex);
}

KEEP static void fill_table(void)
{
	BURN(0.2);
	_Mtx_lock(&table_mutex);
	is_full = 1;
	_Mtx_unlock(&table_mutex);
	_Cnd_signal(&table_full);
}

KEEP static unsigned WINAPI keep_table(void *none)
{
	rebuild_table();
	fill_table();
	return 0;
}

KEEP static void read_table(void)
{
	SPAN("read_table", _Mtx_lock(&table_mutex));
}

KEEP static void await_table(void)
{
	SPAN("await_table", while (!is_full) _Cnd_wait(&table_full, &table_mutex));
	_Mtx_unlock(&table_mutex);
}

KEEP static void merge_results(void)
{
	_vcomp_enter_critsect(&critical);
	is_held = 2;
	BURN(0.2);
	_vcomp_leave_critsect(critical);
}

KEEP static void add_result(void)
{
	while (is_held != 2)
		Sleep(1);
	SPAN("add_result", _vcomp_enter_critsect(&critical));
	_vcomp_leave_critsect(critical);
}

KEEP static void long_share(void)
{
	BURN(0.4);
}

KEEP static void await_team(void)
{
	SPAN("await_team", _vcomp_barrier());
}

KEEP static void region(void)
{
	if (omp_get_thread_num()) {
		merge_results();
		long_share();
		_vcomp_barrier();
	} else {
		add_result();
		await_team();
	}
}

int main(void)
{
	enum { TRY_MUTEX = 2 };
	_Mtx_init_in_situ(&table_mutex, TRY_MUTEX);
	_Cnd_init_in_situ(&table_full);
	_beginthreadex(NULL, 0, keep_table, NULL, 0, NULL);
	while (!is_held)
		Sleep(1);
	read_table();
	await_table();
	_vcomp_set_num_threads(2);
	_vcomp_fork(1, 0, region);
	return 0;
}
