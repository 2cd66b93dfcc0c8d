/* The head of a Paje file for tests, with SimGrid's numbers for the events. */
#ifndef SEECUBE_TESTS_PAJE_LAYOUTS_H
#define SEECUBE_TESTS_PAJE_LAYOUTS_H

#define LAYOUT(name, id, fields) "%EventDef Paje" name " " id "\n" fields "%EndEventDef\n"
#define F(name) "% " name " string\n"
#define OCCURRENCE F("Time") F("Type") F("Container")

/* clang-format off */
static const char layouts[] =
    "# written by a test\n\n"
    LAYOUT("DefineContainerType", "0", F("Alias") F("Type") F("Name"))
    LAYOUT("DefineStateType", "2", F("Alias") F("Type") F("Name"))
    LAYOUT("DefineLinkType", "4", F("Alias") F("Type") F("StartContainerType") F("EndContainerType") F("Name"))
    LAYOUT("DefineEntityValue", "5", F("Alias") F("Type") F("Name"))
    LAYOUT("CreateContainer", "6", F("Time") F("Alias") F("Type") F("Container") F("Name"))
    LAYOUT("DestroyContainer", "7", F("Time") F("Type") F("Name"))
    LAYOUT("SetState", "11", OCCURRENCE F("Value"))
    LAYOUT("PushState", "12", OCCURRENCE F("Value"))
    LAYOUT("PopState", "13", OCCURRENCE)
    LAYOUT("ResetState", "14", OCCURRENCE)
    LAYOUT("StartLink", "15", OCCURRENCE F("Value") F("StartContainer") F("Key") F("Size"))
    LAYOUT("EndLink", "16", OCCURRENCE F("Value") F("EndContainer") F("Key"))
    LAYOUT("NewEvent", "170", OCCURRENCE F("Value"));
/* clang-format on */

#endif
