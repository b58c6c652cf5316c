#include "core/session/Analysis.h"

#include "app/session/ModelFile.h"

namespace tensorscope {

std::shared_ptr<const Model> openModel(const QString& file)
{
    return openModelFile(file, {.mayRunCode = false}).model;
}

Analysis analyse(const std::shared_ptr<const Model>& model, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, const InputShapes& shapes)
{
    Analysis analysis{model, std::make_shared<Outline>(model->graph), inferShapes(model, registry, host, shapes)};
    analysis.symbols = symbolicShapes(model, registry, host, shapes, analysis.inferred);
    return analysis;
}

} // namespace tensorscope
