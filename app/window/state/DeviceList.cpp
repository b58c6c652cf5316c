#include "app/window/state/DeviceList.h"

#include "app/desktop/Strings.h"

namespace tensorscope {
namespace {

struct OpenedDevice {
    std::vector<DeviceInfo> list;
    std::shared_ptr<Backend> backend;
    QString failure;
};

QString titleOf(const DeviceInfo& device)
{
    return (device.kind == DeviceKind::Cpu ? "CPU · " : "Vulkan · ") + toQt(device.name);
}

} // namespace

DeviceList::DeviceList(Jobs& jobs) : m_jobs(jobs), m_devices(std::make_shared<Devices>()), m_backend(m_devices->cpu())
{
    connect(&jobs, &Jobs::changed, this, &DeviceList::reopenIfLost, Qt::QueuedConnection);
    choose("auto");
}

void DeviceList::reopenIfLost()
{
    if (m_backend->isLost() && !isStarting())
        choose(current());
}

void DeviceList::choose(const QString& id)
{
    m_wantedId = id;
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Starting the device"},
        [all = m_devices, id, precision = m_wantedPrecision, before = m_backend](Ticket&) {
            auto& devices = *all;
            OpenedDevice choice{devices.list()};
            try {
                choice.backend = devices.open(id.toStdString(), precision);
                choice.failure = toQt(devices.whyNoGpu());
            } catch (const Error& error) {
                choice.backend = before->info().id == "cpu" || before->isLost() ? devices.cpu(precision) : nullptr;
                choice.failure = toQt(error.what());
            }
            return choice;
        },
        [this](const OpenedDevice& choice) {
            m_list = choice.list;
            const bool isReopened = m_backend->isLost() && choice.backend
                && choice.backend->info().id == m_backend->info().id
                && choice.backend->precision() == m_backend->precision();
            if (choice.backend)
                m_backend = choice.backend;
            m_wantedId = current();
            m_wantedPrecision = m_backend->precision();
            if (!choice.failure.isEmpty())
                Q_EMIT m_jobs.problem(choice.failure);
            Q_EMIT isReopened ? reopened() : settled();
        });
}

void DeviceList::choosePrecision(const QString& name)
{
    try {
        m_wantedPrecision = precisionNamed(name.toStdString());
    } catch (const Error& error) {
        Q_EMIT m_jobs.problem(toQt(error.what()));
        return;
    }
    if (isStarting() || m_wantedPrecision != m_backend->precision())
        choose(m_wantedId);
}

QList<Choice> DeviceList::precisions()
{
    return {{"f32", "the types that the model states", "f32"}, {"f16", "products and convolutions in float16", "f16"}};
}

QString DeviceList::precision() const
{
    return toQt(nameOf(m_backend->precision()));
}

QList<Choice> DeviceList::items() const
{
    QList<Choice> list;
    for (const auto& device : m_list) {
        const auto note = device.kind == DeviceKind::Software ? "software, slow"
            : device.kind == DeviceKind::Cpu                  ? ""
                                                              : nameOf(device.kind);
        list.push_back({titleOf(device), toQt(note), toQt(device.id)});
    }
    return list;
}

QString DeviceList::current() const
{
    return toQt(m_backend->info().id);
}

QString DeviceList::title() const
{
    return titleOf(m_backend->info());
}

} // namespace tensorscope
