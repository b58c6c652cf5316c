#include "app/session/Study.h"

#include "app/session/Strings.h"
#include "core/formats/onnx/OnnxReader.h"

#include <QFileInfo>

#include <cstdio>

namespace tensorscope {

std::shared_ptr<const Model> openModel(const QString& file)
{
    const bool piped = file == "-";
    if (!piped && !file.startsWith(":/"))
        return std::make_shared<Model>(readOnnx(toPath(file)));

    QFile source(file);
    const auto name = piped ? "standard input" : QFileInfo(file).fileName().toStdString();
    if (!(piped ? source.open(stdin, QIODevice::ReadOnly) : source.open(QIODevice::ReadOnly)))
        fail("{}: cannot read it: {}", name, source.errorString().toStdString());
    const auto contents = source.readAll();
    const auto bytes = std::as_bytes(std::span(contents));
    return std::make_shared<Model>(readOnnx({bytes.begin(), bytes.end()}, name));
}

Study studyOf(const std::shared_ptr<const Model>& model, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, const InputShapes& shapes)
{
    Study study{model, std::make_shared<Outline>(model->graph), survey(model, registry, host, shapes)};
    study.symbols = symbolicShapes(model, registry, host, shapes, study.survey);
    return study;
}

} // namespace tensorscope
