/* job.h: work that may block, handed from the core thread to whoever runs it. */
#ifndef LEAT_BASE_JOB_H
#define LEAT_BASE_JOB_H
#include "base/slice.h"

struct job {
    void (*run)(struct job *job);  /* On any thread. It touches only what the job owns. */
    void (*done)(struct job *job); /* Afterwards, on the core thread; never inside `submit`. */
    bool computes;                 /* It keeps a core busy, where others mostly wait. */
};

/* A job that only writes and syncs, spelled out so that an executor can ask the kernel to do
 * that in place of `run`. */
struct durable_write {
    struct job job;
    int file;
    uint64_t position;
    struct slice bytes;
    int status; /* 0 or an errno value, where the executor took the place of `run`. */
};

/* Jobs may run side by side and end in any order. Each is borrowed until its `done`. */
struct executor {
    void (*submit)(struct executor *executor, struct job *job);
    /* One at a time. */
    void (*submit_write)(struct executor *executor, struct durable_write *write);
};
#endif
