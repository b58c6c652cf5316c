#pragma once

#include "app/window/work/Jobs.h"
#include "gpu/Devices.h"

namespace tensorscope {

/// The devices of this machine, and the one that runs go to, with its precision. One that is lost is opened again.
class DeviceList : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<tensorscope::Choice> items READ items NOTIFY settled)
    Q_PROPERTY(QString current READ current NOTIFY settled)
    Q_PROPERTY(QString title READ title NOTIFY settled)
    Q_PROPERTY(QList<tensorscope::Choice> precisions READ precisions CONSTANT)
    Q_PROPERTY(QString precision READ precision NOTIFY settled)

public:
    /// Starts looking for the best device.
    explicit DeviceList(Jobs& jobs);

    /// As Devices::open(). If that fails, the device stays as it was; the CPU takes the place of one that is lost.
    Q_INVOKABLE void choose(const QString& id);
    /// "f32" or "f16", for this device and those chosen later.
    Q_INVOKABLE void choosePrecision(const QString& name);

    /// Whether a message says that a device is full or lost, or cannot do a layer.
    Q_INVOKABLE static bool suggestsCpu(const QString& message) { return message.contains("use the CPU"); }

    QList<Choice> items() const;
    QString current() const;
    /// "Vulkan · NVIDIA H100".
    QString title() const;
    static QList<Choice> precisions();
    QString precision() const;
    const std::shared_ptr<Backend>& backend() const { return m_backend; }
    /// Only for jobs on the engine's lane.
    const std::shared_ptr<Devices>& all() const { return m_devices; }
    bool isStarting() const { return m_jobs.isBusyFor(this); }

Q_SIGNALS:
    /// An attempt to choose has ended, well or not.
    void settled();
    /// Comes in its place when a lost device works again. The work that was under way may have cost the device, and
    /// the screen with it, so nothing is repeated unasked.
    void reopened();

private:
    void reopenIfLost();

    Jobs& m_jobs;
    std::shared_ptr<Devices> m_devices; ///< belongs to the engine's lane
    QString m_wantedId;
    Precision m_wantedPrecision = Precision::Full;
    std::vector<DeviceInfo> m_list;
    std::shared_ptr<Backend> m_backend;
};

} // namespace tensorscope
