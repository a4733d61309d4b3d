package io.waybill.table;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * One pass over an XML file of a workbook. It ignores namespaces, which are what sets Strict Open
 * XML apart.
 */
final class XmlPart {
  /** How a workbook spells a character that XML cannot hold. */
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  private final XMLStreamReader xml;

  XmlPart(InputStream bytes) throws XMLStreamException {
    XMLInputFactory factory = new InputFactoryImpl();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    xml = factory.createXMLStreamReader(bytes);
  }

  /** Goes to the start of the next element; false at the end of the element {@code within}. */
  boolean next(String within) throws XMLStreamException {
    while (xml.hasNext()) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        return true;
      } else if (event == XMLStreamConstants.END_ELEMENT && name().equals(within)) {
        return false;
      } else if (event == XMLStreamConstants.DTD) {
        throw new XMLStreamException("it has a DOCTYPE, which no workbook needs");
      }
    }
    return false;
  }

  /** Goes to the next element of that name; false if there is none. */
  boolean find(String name, String within) throws XMLStreamException {
    while (next(within)) {
      if (name().equals(name)) {
        return true;
      }
    }
    return false;
  }

  String name() {
    return xml.getLocalName();
  }

  String attribute(String name, String otherwise) {
    String value = attribute(name);
    return value == null ? otherwise : value;
  }

  @Nullable String attribute(String name) {
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      if (xml.getAttributeLocalName(i).equals(name)) {
        return xml.getAttributeValue(i);
      }
    }
    return null;
  }

  boolean isSet(String attribute) {
    return attribute(attribute, "").matches("1|true");
  }

  String text() throws XMLStreamException {
    String text = xml.getElementText();
    return text.contains("_x")
        ? ESCAPE.matcher(text).replaceAll(code -> character(code.group(1)))
        : text;
  }

  /** The runs of text in this element, without the pronunciation that may stand over them. */
  String richText() throws XMLStreamException {
    String element = name();
    StringBuilder text = new StringBuilder();
    while (next(element)) {
      if (name().equals("t")) {
        text.append(text());
      } else if (name().equals("rPh")) {
        find("", "rPh");
      }
    }
    return text.toString();
  }

  private static String character(String hex) {
    return Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex, 16)));
  }
}
