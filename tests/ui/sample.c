#include "ui/sample.h"

#include "support/support.h"

const char *sample_trace(void) {
    return test_write("sample.csv", "time_ms,node,event,peer,tag,bytes,name\n"
                                    "0,0,enter,,,,Löser 🚀\n"
                                    "0,1,state,,,,wait\n"
                                    "0,2,state,,,,compute\n"
                                    "0,3,state,,,,wait\n"
                                    "1,0,send,3,7,4096,\n"
                                    "2,0,send,1,7,1024,\n"
                                    "4,3,recv,0,7,4096,\n"
                                    "4,3,state,,,,compute\n"
                                    "5,1,recv,0,7,1024,\n"
                                    "5,1,state,,,,compute\n"
                                    "6,2,send,0,9,64,\n"
                                    "7,2,mark,,,,halfway\n"
                                    "8,0,recv,2,9,64,\n"
                                    "10,0,leave,,,,Löser 🚀\n");
}
