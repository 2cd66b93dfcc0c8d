#define _DEFAULT_SOURCE /* syscall */

#include "guard.h"

#include "base/hints.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool favoring, favorite_inside;
static _Thread_local bool is_favorite;

static long membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0);
}

void guard_favor(void) {
    long commands = membarrier(MEMBARRIER_CMD_QUERY);
    is_favorite = commands > 0 && commands & MEMBARRIER_CMD_GLOBAL;
    favoring = is_favorite;
}

/* The favourite says that it is inside and then looks whether it is still favoured, with no fence
 * between the two. The kernel supplies that fence here, once, for all threads. */
SELDOM void enter_with_lock(void) {
    pthread_mutex_lock(&lock);
    if (!atomic_load_explicit(&favoring, memory_order_relaxed))
        return;
    favoring = false;
    membarrier(MEMBARRIER_CMD_GLOBAL);
    while (favorite_inside)
        sched_yield();
}

void guard_enter(void) {
    if (is_favorite) {
        atomic_store_explicit(&favorite_inside, true, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
        if (atomic_load_explicit(&favoring, memory_order_acquire))
            return;
        atomic_store_explicit(&favorite_inside, false, memory_order_release);
        is_favorite = false;
    }
    enter_with_lock();
}

void guard_leave(void) {
    if (is_favorite)
        atomic_store_explicit(&favorite_inside, false, memory_order_release);
    else
        pthread_mutex_unlock(&lock);
}
