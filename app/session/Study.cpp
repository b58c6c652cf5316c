#include "app/session/Study.h"

#include "app/session/ModelFile.h"

namespace tensorscope {

std::shared_ptr<const Model> openModel(const QString& file)
{
    return openModelFile(file, {.mayRunCode = false}).model;
}

Study studyOf(const std::shared_ptr<const Model>& model, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, const InputShapes& shapes)
{
    Study study{model, std::make_shared<Outline>(model->graph), survey(model, registry, host, shapes)};
    study.symbols = symbolicShapes(model, registry, host, shapes, study.survey);
    return study;
}

} // namespace tensorscope
