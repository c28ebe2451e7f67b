/* fault.h: where a reader of rules reports what is wrong. It goes on, to find every fault. */
#ifndef LEAT_ROUTING_FAULT_H
#define LEAT_ROUTING_FAULT_H

struct fault {
    const char *pointer; /* A JSON Pointer to the value at fault, or to the object that lacks it. */
    const char *problem;
    const char *fix; /* The likely one, or "". */
};

struct fault_sink {
    /* The fault is borrowed for the call. */
    void (*report)(struct fault_sink *sink, const struct fault *fault);
};
#endif
