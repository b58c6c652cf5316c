#include "app/window/state/InputList.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "core/inputs/Tokens.h"
#include "core/session/Facts.h"

#include <QFileInfo>

namespace tensorscope {
namespace {

QString sourceOf(const InputChoice& choice, const Data& values)
{
    if (!choice.file.empty())
        return fromPath(choice.file.filename());
    if (choice.text)
        return "Text";
    if (choice.given)
        return "As in the run";
    // What stands in for a mask.
    std::int64_t ones = 0;
    while (ones < values.size() && values.at(ones) == 1)
        ++ones;
    return ones > 1 && ones == values.size() ? "All ones" : "Random values";
}

struct Preparation {
    InputChoices choices;
    std::shared_ptr<const PreparedInputs> inputs;
    std::shared_ptr<const Analysis> analysis;
    std::vector<std::string> labels;
};

QList<PictureStepRow> stepsOf(const PictureSettings& asked, const PictureSettings& used)
{
    QList<PictureStepRow> steps;
    for (const auto& step : pictureSteps()) {
        auto& row =
            steps.emplace_back(PictureStepRow{toQt(step.name), toQt(step.title), 0, (asked.*step.member).empty()});
        for (const auto& option : step.options) {
            if (option.id == used.*step.member)
                row.current = static_cast<int>(row.options.size());
            row.options.push_back({toQt(option.title), {}, toQt(option.id)});
        }
    }
    return steps;
}

} // namespace

InputList::InputList(Jobs& jobs, Document& document) : m_jobs(jobs), m_document(document)
{
    connect(&document, &Document::closing, this, [this] {
        m_jobs.drop(this);
        m_choices.clear();
        m_edits.clear();
        m_prepared.reset();
        m_labels.reset();
        setError({});
    });
    connect(&document, &Document::replaced, this, &InputList::begin);
}

void InputList::begin()
{
    if (m_document.isOpen()) {
        apply([opening = m_document.opening()](const Graph& graph, InputChoices& choices) {
            choices = opening.choices ? *opening.choices : parseInputArguments(graph, opening.inputs, opening.shapes);
        });
    }
    Q_EMIT changed();
}

void InputList::apply(Edit edit)
{
    if (!m_document.isOpen())
        return;
    m_edits.push_back(std::move(edit));
    setError({});
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Preparing the input", [this](const QString& message) { refuse(message); }},
        [before = Preparation{m_choices, {}, m_document.analysis()}, edits = m_edits, analyser = m_document.analyser()](
            Ticket&) {
            auto result = before;
            const auto& model = before.analysis->model;
            for (const auto& each : edits)
                each(model->graph, result.choices);
            result.inputs = std::make_shared<PreparedInputs>(prepareInputs(*model, result.choices, desktop()));
            result.analysis = analyser.refit(before.analysis, shapesOf(*result.inputs));
            result.labels = tokenLabelsIn(*model, *result.inputs);
            return result;
        },
        [this](const Preparation& result) {
            m_edits.clear();
            m_choices = result.choices;
            m_prepared = result.inputs;
            m_labels =
                result.labels.empty() ? nullptr : std::make_shared<const std::vector<std::string>>(result.labels);
            m_document.setAnalysis(result.analysis);
            Q_EMIT changed();
            Q_EMIT settled();
        });
}

void InputList::refuse(const QString& message)
{
    m_edits.clear();
    setError(message);
    Q_EMIT changed();
    Q_EMIT settled();
}

void InputList::setError(const QString& message)
{
    if (std::exchange(m_error, message) != message)
        Q_EMIT errorChanged();
}

void InputList::chooseFile(int value, const QString& file)
{
    apply([=](const Graph& graph, InputChoices& choices) {
        tensorscope::chooseFile(choices, graph, value, toPath(file));
    });
}

void InputList::setChoices(const InputChoices& given)
{
    apply([given](const Graph&, InputChoices& choices) { choices = given; });
}

void InputList::chooseRandom(int value)
{
    apply([=](const Graph&, InputChoices& choices) {
        auto& choice = choices[value];
        choice.seed += choice.file.empty() ? 1 : 0;
        choice.file.clear();
        choice.text.reset();
        if (const auto given = std::exchange(choice.given, {}))
            choice.shape = given->data.shape();
    });
}

void InputList::setSeed(int value, int seed)
{
    apply([=](const Graph&, InputChoices& choices) { choices[value].seed = static_cast<std::uint64_t>(seed); });
}

void InputList::setShape(int value, const QString& text)
{
    apply([=](const Graph&, InputChoices& choices) { choices[value].shape = parseShape(text.toStdString()); });
}

void InputList::setPictureOption(int value, const QString& step, const QString& option)
{
    const auto found = std::ranges::find(pictureSteps(), step.toStdString(), &PictureStep::name);
    if (found != pictureSteps().end()) {
        apply([value, member = found->member, id = option.toStdString()](
                  const Graph&, InputChoices& choices) { choices[value].picture.*member = id; });
    }
}

InputRow InputList::itemOf(ValueId id) const
{
    const auto& value = m_document.graph().value(id);
    const auto choice = m_choices.contains(id) ? m_choices.at(id) : InputChoice();
    const auto* input = m_prepared && m_prepared->contains(id) ? &m_prepared->at(id) : nullptr;
    const bool isPicture = input != nullptr && !input->picture.isNull();
    const bool dynamic = !value.shape || std::ranges::any_of(*value.shape, [](auto& axis) { return axis.size < 0; });
    const auto source = input == nullptr ? "No values yet" : sourceOf(choice, input->data);
    return {id, toQt(value.name), source, fromPath(choice.file), choice.isRandom(), static_cast<int>(choice.seed),
        input != nullptr ? toQt(shapeText(input->data.shape())) : QString(),
        value.dtype ? toQt(nameOf(*value.dtype)) : toQt(value.foreignType), toQt(declaredShapeText(value)), dynamic,
        QmlPicture::of(isPicture ? toQt(input->picture) : QImage()), isPicture,
        isPicture ? stepsOf(choice.picture, input->settings) : QList<PictureStepRow>()};
}

QList<InputRow> InputList::items() const
{
    QList<InputRow> list;
    if (!m_document.isOpen())
        return list;
    const auto& inputs = m_document.graph().inputs;
    for (const auto id : inputs) {
        // A text has a panel of its own, and stands for all that follows from it.
        const auto* input = m_prepared && m_prepared->contains(id) ? &m_prepared->at(id) : nullptr;
        if (input == nullptr || !(input->choice.text || (input->isImplied && m_labels)))
            list.push_back(itemOf(id));
    }
    for (const auto& [id, choice] : m_choices) {
        if (std::ranges::count(inputs, id) == 0)
            list.push_back(itemOf(id));
    }
    return list;
}

QList<NamedPicture> InputList::examples() const
{
    QList<NamedPicture> list;
    for (const auto& file : m_document.opening().examples)
        list.push_back({QFileInfo(file).baseName(), QmlPicture::of(QImage(file)), file});
    return list;
}

QImage InputList::picture() const
{
    return m_prepared ? toQt(pictureOf(*m_prepared)) : QImage();
}

} // namespace tensorscope
