#include "network/machine.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "text/choice.h"

static const Machine machines[] = {
    {.name = "generic", .title = "generic machine", .startup = 1000, .per_byte = 1},
    {.name = "ipsc1",
     .title = "Intel iPSC/1",
     .store_and_forward = true,
     .startup = 862000,
     .per_byte = 1800},
    {.name = "ipsc2",
     .title = "Intel iPSC/2",
     .startup = 697000,
     .short_startup = 390000,
     .short_bytes = 100,
     .per_byte = 400,
     .per_extra_hop = 30000},
    {.name = "ipsc860",
     .title = "Intel iPSC/860",
     .startup = 136000,
     .short_startup = 75000,
     .short_bytes = 100,
     .per_byte = 400,
     .per_extra_hop = 33000},
    {.name = "ncube10",
     .title = "NCUBE/ten",
     .store_and_forward = true,
     .startup = 384000,
     .per_byte = 2600},
    {.name = "ncube2",
     .title = "nCUBE 2",
     .startup = 154000,
     .per_byte = 600,
     .per_extra_hop = 2000},
};

size_t machine_count(void) {
    return COUNT_OF(machines);
}

const Machine *machine_at(size_t position) {
    return &machines[position];
}

const Machine *machine_find(const char *name, Error *error) {
    Span word = span_trim(span_of(name));
    const char *names[COUNT_OF(machines)];
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        names[i] = machines[i].name;
    size_t chosen = 0;
    if (word.length > 0 && !span_choose(word, names, COUNT_OF(names), "machine", &chosen, error))
        return NULL;
    return &machines[chosen];
}

Nanos machine_startup(const Machine *machine, uint64_t bytes) {
    bool is_short = machine->short_startup > 0 && bytes <= machine->short_bytes;
    return is_short ? machine->short_startup : machine->startup;
}

Nanos machine_route_time(const Machine *machine, Nanos startup, Nanos wire, uint32_t hops) {
    Nanos first = LESSER(startup + wire, NANOS_LIMIT), rest;
    Nanos further = machine->store_and_forward ? first : machine->per_extra_hop;
    if (__builtin_mul_overflow(further, GREATER(hops, 1U) - 1, &rest) || rest > NANOS_LIMIT - first)
        return NANOS_LIMIT;
    return first + rest;
}

Nanos machine_cost(const Machine *machine, uint64_t bytes, uint32_t hops) {
    Nanos wire;
    if (__builtin_mul_overflow(bytes, machine->per_byte, &wire) || wire > NANOS_LIMIT)
        return NANOS_LIMIT;
    return machine_route_time(machine, machine_startup(machine, bytes), wire, hops);
}
