#define _DEFAULT_SOURCE /* syscall */

#include "lock.h"

#include "hot.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HOT_DATA atomic_bool biased, owner_inside;
static _Thread_local bool is_owner;

static long membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0);
}

void lock_bias(void) {
    long commands = membarrier(MEMBARRIER_CMD_QUERY);
    is_owner = commands > 0 && commands & MEMBARRIER_CMD_GLOBAL;
    biased = is_owner;
}

/* The owner says that it is inside and then checks that the lock is still biased, with no fence
 * between the two. The kernel supplies that fence here, once, for all threads. */
COLD_CODE static void enter_with_lock(void) {
    if (is_owner)
        atomic_store_explicit(&owner_inside, false, memory_order_release);
    is_owner = false;
    pthread_mutex_lock(&lock);
    if (!atomic_load_explicit(&biased, memory_order_relaxed))
        return;
    biased = false;
    membarrier(MEMBARRIER_CMD_GLOBAL);
    while (owner_inside)
        sched_yield();
}

void lock_acquire(void) {
    if (is_owner) {
        atomic_store_explicit(&owner_inside, true, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
        if (atomic_load_explicit(&biased, memory_order_acquire))
            return;
    }
    enter_with_lock();
}

COLD_CODE static void leave_with_lock(void) {
    pthread_mutex_unlock(&lock);
}

void lock_release(void) {
    if (is_owner)
        atomic_store_explicit(&owner_inside, false, memory_order_release);
    else
        leave_with_lock();
}
