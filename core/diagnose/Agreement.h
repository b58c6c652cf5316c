#pragma once

#include "core/backward/BackwardRun.h"
#include "core/diagnose/Problems.h"
#include "core/formats/Format.h"

namespace tensorscope {

/// Says whether a finished run gives what the model's own framework gave, and else at which layer the two part. It adds
/// nothing unless the run has that one's inputs. `pass` may be null, and must otherwise be of the model's loss.
void addAgreement(std::vector<Problem>& problems, const Answers& answers, Run& run, BackwardRun* pass);

} // namespace tensorscope
