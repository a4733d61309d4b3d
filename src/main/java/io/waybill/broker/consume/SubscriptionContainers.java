package io.waybill.broker.consume;

import io.waybill.runtime.Halt;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.component.springrabbit.ListenerContainerFactory;
import org.apache.camel.component.springrabbit.SpringRabbitMQComponent;
import org.apache.camel.component.springrabbit.SpringRabbitMQEndpoint;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;

/**
 * Makes the listener containers of Waybill's endpoints, and leaves a host's own to the factory that
 * was there before. Waybill's have no retry advice, and let nothing that a sender wrote act.
 */
public final class SubscriptionContainers implements ListenerContainerFactory {
  private final ListenerContainerFactory others;
  private final Map<String, Subscription> subscriptions = new ConcurrentHashMap<>();

  private SubscriptionContainers(ListenerContainerFactory others) {
    this.others = others;
  }

  public static SubscriptionContainers of(SpringRabbitMQComponent component) {
    if (!(component.getListenerContainerFactory() instanceof SubscriptionContainers)) {
      component.setListenerContainerFactory(
          new SubscriptionContainers(component.getListenerContainerFactory()));
    }
    return (SubscriptionContainers) component.getListenerContainerFactory();
  }

  public void add(String queue, Subscription subscription) {
    subscriptions.put(queue, subscription);
  }

  @Override
  public AbstractMessageListenerContainer createListenerContainer(SpringRabbitMQEndpoint endpoint) {
    Subscription subscription = subscriptions.get(String.valueOf(endpoint.getQueues()));
    if (subscription == null) {
      return others.createListenerContainer(endpoint);
    }
    if (endpoint.getAcknowledgeMode() != AcknowledgeMode.MANUAL) {
      throw new IllegalStateException("Waybill consumes only with acknowledgeMode=MANUAL");
    }
    RawMessages raw = new RawMessages();
    endpoint.setMessageConverter(raw);
    endpoint.setMessagePropertiesConverter(raw);
    // A host's settings on the shared component must not reach this endpoint.
    endpoint.setAutoStartup(true);
    endpoint.setTestConnectionOnStartup(false);

    DirectMessageListenerContainer container = subscription.attach();
    container.setAcknowledgeMode(endpoint.getAcknowledgeMode());
    container.setPrefetchCount(endpoint.getPrefetchCount());
    container.setAutoDeclare(false);
    container.setMessagePropertiesConverter(raw);
    container.setAfterReceivePostProcessors(RawMessages::withoutBody);
    container.setDeBatchingEnabled(false);
    // The default handler nacks some failures itself, with multiple=true.
    container.setErrorHandler(Halt::ifOutOfMemory);
    return container;
  }
}
