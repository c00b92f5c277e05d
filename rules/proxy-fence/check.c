// The trial finds an ordinary access that leads to one of the async proxy, with no fence between.
#include "rules/rules.h"

void check_proxy_fence(Check *check) {
  report_own_conflicts(check);
}
